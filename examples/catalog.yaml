# A template of your own, a policy, and a slice that uses both.
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata:
  name: camera
spec:
  version: 1                 # a version never changes: apply a higher one
  description: Fixed cameras that mostly send
  sst: 128
  maxUEs: 100
  qos: {fiveQi: 7, uplinkPerUE: 20 Mbps, downlinkPerUE: 1 Mbps, guaranteedUplink: 500 Mbps}
  parameters:                # all that an intent may set
    maxUEs: {min: 10, max: 1000}
    guaranteedUplink: {min: 0 bps, max: 2 Gbps}
---
apiVersion: slicefed.dev/v1alpha1
kind: TelecomPolicy
metadata:
  name: city
spec:
  tenants: [city]
  limits:
    ssts: [128]
    maxUEs: 500
    registries: [docker.io/gradiant]
    regions: [north]
  isolation:
    networkPolicy: true
    quota: {cpuMillis: 4000, memoryMiB: 4096}
---
apiVersion: slicefed.dev/v1alpha1
kind: NetworkIntent
metadata:
  name: traffic
  namespace: city
spec:
  template: camera
  parameters: {maxUEs: 400}
  snssai: {allocateSd: true}
  dnn: traffic
  sessionType: IPv4v6
  placement:
    clusterSelector:
      matchLabels: {region: north}
