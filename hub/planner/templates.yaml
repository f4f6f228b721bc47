# The built-in catalog. SSTs and 5QIs follow 3GPP TS 23.501; sizes and rates are starting points.
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: embb}
spec:
  description: Enhanced mobile broadband
  sst: 1
  maxUEs: 4000
  qos: {fiveQi: 9, uplinkPerUE: 50 Mbps, downlinkPerUE: 300 Mbps, latencyMs: 300}
  sizing:
    smf: {cpuMillis: 200, memoryMiB: 512}
    upf: {cpuMillis: 1000, memoryMiB: 512}
  parameters:
    maxUEs: {min: 1, max: 100000}
    uplinkPerUE: {min: 1 Mbps, max: 1 Gbps}
    downlinkPerUE: {min: 1 Mbps, max: 10 Gbps}
    guaranteedUplink: {min: 0 bps, max: 100 Gbps}
    guaranteedDownlink: {min: 0 bps, max: 100 Gbps}
---
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: urllc}
spec:
  description: Ultra-reliable, low-latency communication
  sst: 2
  maxUEs: 250
  qos: {fiveQi: 80, arpPriority: 2, uplinkPerUE: 10 Mbps, downlinkPerUE: 10 Mbps, latencyMs: 10, sharing: NonShared}
  sizing:
    smf: {cpuMillis: 100, memoryMiB: 256}
    upf: {cpuMillis: 500, memoryMiB: 256}
  parameters:
    maxUEs: {min: 1, max: 10000}
    uplinkPerUE: {min: 64 Kbps, max: 1 Gbps}
    downlinkPerUE: {min: 64 Kbps, max: 1 Gbps}
    guaranteedUplink: {min: 0 bps, max: 10 Gbps}
    guaranteedDownlink: {min: 0 bps, max: 10 Gbps}
---
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: miot}
spec:
  description: Massive Internet of Things
  sst: 3
  maxUEs: 16000
  qos: {fiveQi: 9, arpPriority: 12, uplinkPerUE: 256 Kbps, downlinkPerUE: 256 Kbps, latencyMs: 300}
  sizing:
    smf: {cpuMillis: 500, memoryMiB: 1024}
    upf: {cpuMillis: 200, memoryMiB: 1024}
  parameters:
    maxUEs: {min: 1, max: 250000}
    uplinkPerUE: {min: 1 Kbps, max: 10 Mbps}
    downlinkPerUE: {min: 1 Kbps, max: 10 Mbps}
---
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: v2x}
spec:
  description: Vehicle to everything
  sst: 4
  maxUEs: 1000
  qos: {fiveQi: 79, arpPriority: 4, uplinkPerUE: 25 Mbps, downlinkPerUE: 25 Mbps, latencyMs: 50}
  sizing:
    smf: {cpuMillis: 200, memoryMiB: 256}
    upf: {cpuMillis: 500, memoryMiB: 256}
  parameters:
    maxUEs: {min: 1, max: 50000}
    uplinkPerUE: {min: 64 Kbps, max: 1 Gbps}
    downlinkPerUE: {min: 64 Kbps, max: 1 Gbps}
    guaranteedUplink: {min: 0 bps, max: 10 Gbps}
    guaranteedDownlink: {min: 0 bps, max: 10 Gbps}
