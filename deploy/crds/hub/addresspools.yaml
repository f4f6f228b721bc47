# Generated from crds/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addresspools.slicefed.dev
spec:
  group: slicefed.dev
  names:
    categories:
    - slicefed
    kind: AddressPool
    plural: addresspools
    singular: addresspool
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.addresses
      name: Addresses
      type: integer
    - jsonPath: .status.allocated
      name: Allocated
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Ranges that the hub carves per slice and site.
        properties:
          spec:
            description: Ranges that the hub carves per slice and site.
            properties:
              cidrs:
                description: IPv4 and IPv6 ranges, used in order.
                items:
                  maxLength: 43
                  type: string
                  x-kubernetes-validations:
                  - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                    rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                maxItems: 256
                minItems: 1
                type: array
              quarantine:
                default: 1h
                description: How long a site's addresses rest after its removal is confirmed.
                maxLength: 40
                pattern: ^(0|([0-9]+(ms|s|m|h|d))+)$
                type: string
            required:
            - cidrs
            type: object
          status:
            nullable: true
            properties:
              addresses:
                default: 0
                format: uint64
                minimum: 0.0
                type: integer
              allocated:
                default: 0
                format: uint64
                minimum: 0.0
                type: integer
              allocatedPrefixes:
                default: 0
                format: uint64
                minimum: 0.0
                type: integer
              conditions:
                default: []
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: uint64
                      minimum: 0.0
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - observedGeneration
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                default: 0
                format: uint64
                minimum: 0.0
                type: integer
              prefixes:
                default: 0
                description: The same three for IPv6, in /64s.
                format: uint64
                minimum: 0.0
                type: integer
              quarantined:
                default: 0
                format: uint64
                minimum: 0.0
                type: integer
              quarantinedPrefixes:
                default: 0
                format: uint64
                minimum: 0.0
                type: integer
            type: object
        required:
        - spec
        title: AddressPool
        type: object
    served: true
    storage: true
    subresources:
      status: {}
