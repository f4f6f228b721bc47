# Generated from crds/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: slicetemplates.slicefed.dev
spec:
  group: slicefed.dev
  names:
    categories:
    - slicefed
    kind: SliceTemplate
    plural: slicetemplates
    singular: slicetemplate
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.sst
      name: SST
      type: integer
    - jsonPath: .spec.qos.fiveQi
      name: 5QI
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
        description: "A catalog entry: a kind of slice."
        properties:
          spec:
            description: A catalog entry.
            properties:
              description:
                type: string
              maxUEs:
                description: UEs at each site. Sizes the UE pool and the functions.
                maximum: 1000000.0
                minimum: 1.0
                type: integer
              qos:
                description: Recorded on the slice. Nothing that slicefed deploys enforces it.
                properties:
                  downlinkPerUE:
                    maxLength: 32
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  fiveQi:
                    description: 5QI of the default flow.
                    format: uint8
                    maximum: 255.0
                    minimum: 0.0
                    type: integer
                  uplinkPerUE:
                    maxLength: 32
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                required:
                - downlinkPerUE
                - fiveQi
                - uplinkPerUE
                type: object
              sst:
                description: Slice/service type.
                format: uint8
                maximum: 255.0
                minimum: 0.0
                type: integer
            required:
            - maxUEs
            - qos
            - sst
            type: object
          status:
            description: >-
              The status of a kind that has only conditions. Every other status reads as one
              too.
            nullable: true
            properties:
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
            type: object
        required:
        - spec
        title: SliceTemplate
        type: object
    served: true
    storage: true
    subresources:
      status: {}
