apiVersion: slicefed.dev/v1alpha1
kind: AddressPool
metadata:
  name: default
spec:
  cidrs: [10.64.0.0/10, "fd00:64::/32"]
