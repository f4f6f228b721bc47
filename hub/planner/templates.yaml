# The built-in catalog. SSTs and 5QIs follow 3GPP TS 23.501; sizes and rates are starting points.
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: embb}
spec:
  description: Enhanced mobile broadband
  sst: 1
  maxUEs: 4000
  qos: {fiveQi: 9, uplinkPerUE: 50 Mbps, downlinkPerUE: 300 Mbps}
---
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: urllc}
spec:
  description: Ultra-reliable, low-latency communication
  sst: 2
  maxUEs: 250
  qos: {fiveQi: 80, uplinkPerUE: 10 Mbps, downlinkPerUE: 10 Mbps}
---
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: miot}
spec:
  description: Massive Internet of Things
  sst: 3
  maxUEs: 16000
  qos: {fiveQi: 9, uplinkPerUE: 256 Kbps, downlinkPerUE: 256 Kbps}
---
apiVersion: slicefed.dev/v1alpha1
kind: SliceTemplate
metadata: {name: v2x}
spec:
  description: Vehicle to everything
  sst: 4
  maxUEs: 1000
  qos: {fiveQi: 79, uplinkPerUE: 25 Mbps, downlinkPerUE: 25 Mbps}
