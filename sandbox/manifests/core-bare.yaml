# A bare sandbox has no nodes and no load balancers, so its core is declared to run elsewhere.
apiVersion: slicefed.dev/v1alpha1
kind: MobileCore
metadata:
  name: default
spec:
  provider: open5gs
  plmns: [{mcc: "001", mnc: "01"}]
  nrfUri: http://nrf.invalid:7777
  exposure: ClusterIP
