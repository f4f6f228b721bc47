apiVersion: slicefed.dev/v1alpha1
kind: MobileCore
metadata:
  name: default
spec:
  provider: open5gs
  plmns: [{mcc: "001", mnc: "01"}]
  sharedRestarts: Anytime
  placement:
    clusterNames: [central-1]
