# A slice that reaches one cluster, then the rest of the north, then, once approved, the south.
apiVersion: slicefed.dev/v1alpha1
kind: NetworkIntent
metadata:
  name: stadium
spec:
  template: embb
  snssai:
    sd: "00000b"
  dnn: stadium
  placement:
    clusterSelector:
      matchLabels: {tier: edge}
  rollout:
    maxUnavailable: 2
    maxUnavailablePer: {label: region, value: 1}
    progressDeadline: 5m
    stages:
      - name: canary
        clusterSelector:
          matchLabels: {region: north}
        count: 1
        soak: 5s               # minutes or hours on a real fleet
      - name: north
        clusterSelector:
          matchLabels: {region: north}
      - name: south
        clusterSelector:
          matchLabels: {region: south}
        approval: true         # slicefed rollout approve intent/stadium
