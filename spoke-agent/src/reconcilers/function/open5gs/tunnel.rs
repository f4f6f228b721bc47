//! Prepares a UPF's pod: the TUN device, and the way out for its UEs' packets.

use slicefed_crds::spoke::{Interface, Session};

pub const DEVICE: &str = "ogstun";

/// Its arguments are the device, the N6 gateway or `nat`, and then each pool followed by its gateway and prefix.
/// An init container may run again in the same pod, so every step can be repeated.
///
/// An N6 interface has only an IPv4 subnet, so IPv6 leaves by the attachment's routes or the router's advertisements.
const SCRIPT: &str = r#"device=$1 way=$2
shift 2
ip link show dev "$device" >/dev/null 2>&1 || ip tuntap add name "$device" mode tun
ip link set dev "$device" up
while [ $# -gt 0 ]; do
  case $1 in
  *:*)
    tables=ip6tables
    echo 0 >"/proc/sys/net/ipv6/conf/$device/disable_ipv6"
    [ "$way" = nat ] || echo 2 >/proc/sys/net/ipv6/conf/n6/accept_ra
    echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
    ;;
  *)
    tables=iptables
    echo 1 >/proc/sys/net/ipv4/ip_forward
    ;;
  esac
  ip address replace "$2" dev "$device"
  if [ "$way" = nat ]; then
    $tables -t nat -C POSTROUTING -s "$1" ! -o "$device" -j MASQUERADE 2>/dev/null ||
      $tables -t nat -A POSTROUTING -s "$1" ! -o "$device" -j MASQUERADE
  elif [ $tables = iptables ]; then
    ip route replace default via "$way" dev n6 table 6
    ip rule del from "$1" iif "$device" table 6 2>/dev/null || true
    ip rule add from "$1" iif "$device" table 6
  fi
  shift 2
done
"#;

pub fn setup(session: &Session, n6: Option<&Interface>) -> Vec<String> {
    let way = n6.map_or_else(|| "nat".to_owned(), |n6| n6.subnet.gateway().to_string());
    let pools =
        session.pools().flat_map(|pool| [pool.to_string(), format!("{}/{}", pool.gateway(), pool.prefix_len())]);
    ["sh", "-ec", SCRIPT, "sh", DEVICE, &way].map(String::from).into_iter().chain(pools).collect()
}
