# Generated from crds/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networkslices.slicefed.dev
spec:
  group: slicefed.dev
  names:
    categories:
    - slicefed
    kind: NetworkSlice
    plural: networkslices
    singular: networkslice
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.snssai.sst
      name: SST
      type: integer
    - jsonPath: .spec.snssai.sd
      name: SD
      type: string
    - jsonPath: .spec.dnn
      name: DNN
      type: string
    - jsonPath: .spec.uePool
      name: UE-Pool
      type: string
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
        description: "One slice at one site: an SMF and a UPF."
        properties:
          spec:
            description: "One slice at one site: an SMF and a UPF."
            properties:
              dnn:
                maxLength: 100
                pattern: >-
                  ^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$
                type: string
              dns:
                default:
                - "8.8.8.8"
                description: Resolvers given to UEs.
                items:
                  format: ipv4
                  type: string
                maxItems: 2
                minItems: 1
                type: array
              image:
                default: gradiant/open5gs:2.7.5
                maxLength: 512
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.:/@]*[A-Za-z0-9])?$
                type: string
              maxUEs:
                default: 1000
                maximum: 1000000.0
                minimum: 1.0
                type: integer
              nrfUri:
                maxLength: 300
                pattern: ^https?://[-A-Za-z0-9.:\[\]]+$
                type: string
              plmns:
                items:
                  description: A public land mobile network.
                  properties:
                    mcc:
                      maxLength: 3
                      pattern: ^[0-9]{3}$
                      type: string
                    mnc:
                      maxLength: 3
                      pattern: ^[0-9]{2,3}$
                      type: string
                  required:
                  - mcc
                  - mnc
                  type: object
                maxItems: 8
                minItems: 1
                type: array
              provider:
                default: open5gs
                enum:
                - open5gs
                type: string
              qos:
                description: Recorded on the slice. Nothing that slicefed deploys enforces it.
                nullable: true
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
              rendering:
                default: v1
                description: |-
                  How an agent turns a function into objects. An agent renders each version the same way for
                  ever, so that upgrading it restarts nothing.
                enum:
                - v1
                type: string
              snssai:
                description: A slice's identity within a network.
                properties:
                  sd:
                    description: "Slice differentiator: six hex digits."
                    maxLength: 6
                    nullable: true
                    pattern: ^[0-9a-fA-F]{6}$
                    type: string
                    x-kubernetes-validations:
                    - message: "ffffff means no SD: leave sd out"
                      rule: self.lowerAscii() != 'ffffff'
                  sst:
                    description: Slice/service type.
                    format: uint8
                    maximum: 255.0
                    minimum: 0.0
                    type: integer
                required:
                - sst
                type: object
              tacs:
                description: Tracking areas that the SMF serves. All, if empty.
                items:
                  maximum: 16777215.0
                  minimum: 0.0
                  type: integer
                maxItems: 16
                type: array
              uePool:
                description: The addresses of this site's UEs.
                maxLength: 18
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be an IPv4 range of /30 or wider with no host bits set, such as
                    10.64.0.0/16
                  rule: >-
                    isCIDR(self) && cidr(self).ip().family() == 4 && cidr(self).prefixLength() <=
                    30 && cidr(self) == cidr(self).masked()
            required:
            - dnn
            - nrfUri
            - plmns
            - snssai
            - uePool
            type: object
          status:
            description: The status of every locally reconciled kind.
            nullable: true
            properties:
              address:
                description: A function's address inside the cluster.
                nullable: true
                type: string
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
              conflicts:
                default: []
                items:
                  description: A conflict, as seen from inside one cluster.
                  properties:
                    field:
                      description: A JSON pointer; empty for the whole object.
                      type: string
                    object:
                      type: string
                    other:
                      description: "The other party: a work, or a field manager."
                      type: string
                    type:
                      enum:
                      - Ownership
                      - Preexisting
                      - Drift
                      - Contested
                      - Immutable
                      - UnknownWork
                      - NewerRevision
                      - RemovedSince
                      - DuplicateIdentity
                      - AddressOverlap
                      type: string
                  required:
                  - field
                  - object
                  - other
                  - type
                  type: object
                type: array
              inventory:
                default: []
                description: The children, so that those no longer wanted can be found.
                items:
                  description: "An entry in an inventory: enough to find the object again."
                  properties:
                    apiVersion:
                      type: string
                    key:
                      type: string
                  required:
                  - apiVersion
                  - key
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
        title: NetworkSlice
        type: object
        x-kubernetes-validations:
        - message: the name must start with a letter, hold no dot and have at most 50 characters
          rule: self.metadata.name.matches('^[a-z][-a-z0-9]{0,49}$')
    served: true
    storage: true
    subresources:
      status: {}
