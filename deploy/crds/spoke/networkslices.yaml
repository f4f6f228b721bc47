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
                maxLength: 99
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
              exposure:
                default: ClusterIP
                description: The type of a function's Service.
                enum:
                - ClusterIP
                - LoadBalancer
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
                - free5gc
                type: string
              qos:
                description: >-
                  Checked against policies, like `region`. Nothing that slicefed deploys enforces
                  it on traffic.
                nullable: true
                properties:
                  arpPriority:
                    default: 8
                    description: "Allocation and retention priority: 1 is the highest, 15 the lowest."
                    format: uint8
                    maximum: 15.0
                    minimum: 1.0
                    type: integer
                  downlinkPerUE:
                    description: "`dLThptPerUE`."
                    maxLength: 32
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  fiveQi:
                    description: 5QI of the default flow.
                    format: uint8
                    maximum: 255.0
                    minimum: 0.0
                    type: integer
                  guaranteedDownlink:
                    description: "`dLThptPerSlice.guaThpt`, likewise."
                    maxLength: 32
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  guaranteedUplink:
                    description: "`uLThptPerSlice.guaThpt`, at each site. Counts against the site's capacity."
                    maxLength: 32
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  latencyMs:
                    description: "`dLLatency` and `uLLatency`."
                    maximum: 1000000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  sharing:
                    default: Shared
                    description: "`networkSliceSharingIndicator`."
                    enum:
                    - Shared
                    - NonShared
                    type: string
                  uplinkPerUE:
                    description: "`uLThptPerUE`."
                    maxLength: 32
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                required:
                - downlinkPerUE
                - fiveQi
                - uplinkPerUE
                type: object
              region:
                maxLength: 63
                nullable: true
                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                type: string
              remoteSmf:
                description: The SMF runs elsewhere, so only the UPF is made here.
                type: boolean
              rendering:
                default: v1
                description: |-
                  How an agent turns a function into objects. An agent renders each version the same way for
                  ever, so that upgrading it restarts nothing.
                enum:
                - v1
                type: string
              secondUePool:
                description: An IPv6 range beside an IPv4 `uePool`, for dual-stack sessions.
                maxLength: 43
                nullable: true
                type: string
                x-kubernetes-validations:
                - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                  rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
              smf:
                default:
                  requests:
                    cpuMillis: 100
                    memoryMiB: 128
                description: What differs between a slice's functions.
                properties:
                  image:
                    description: The provider's own, if absent.
                    maxLength: 512
                    nullable: true
                    pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.:/@]*[A-Za-z0-9])?$
                    type: string
                  interfaces:
                    items:
                      description: A Multus interface with a static address.
                      properties:
                        address:
                          format: ipv4
                          type: string
                        attachment:
                          description: A NetworkAttachmentDefinition with static IPAM, as `NAMESPACE/NAME`.
                          maxLength: 127
                          pattern: ^[-a-z0-9]+/[-a-z0-9]+$
                          type: string
                        plane:
                          description: One of the networks that a core uses.
                          enum:
                          - sbi
                          - n2
                          - n3
                          - n4
                          - n6
                          type: string
                        subnet:
                          description: Its first address is the gateway.
                          maxLength: 43
                          type: string
                          x-kubernetes-validations:
                          - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                            rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                      required:
                      - address
                      - attachment
                      - plane
                      - subnet
                      type: object
                    maxItems: 5
                    type: array
                  requests:
                    default:
                      cpuMillis: 100
                      memoryMiB: 128
                    description: What a function's container requests.
                    properties:
                      cpuMillis:
                        default: 100
                        format: uint32
                        minimum: 0.0
                        type: integer
                      memoryMiB:
                        default: 128
                        format: uint32
                        minimum: 0.0
                        type: integer
                    type: object
                type: object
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
                maxLength: 43
                type: string
                x-kubernetes-validations:
                - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                  rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
              upf:
                default:
                  requests:
                    cpuMillis: 100
                    memoryMiB: 128
                description: What differs between a slice's functions.
                properties:
                  image:
                    description: The provider's own, if absent.
                    maxLength: 512
                    nullable: true
                    pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.:/@]*[A-Za-z0-9])?$
                    type: string
                  interfaces:
                    items:
                      description: A Multus interface with a static address.
                      properties:
                        address:
                          format: ipv4
                          type: string
                        attachment:
                          description: A NetworkAttachmentDefinition with static IPAM, as `NAMESPACE/NAME`.
                          maxLength: 127
                          pattern: ^[-a-z0-9]+/[-a-z0-9]+$
                          type: string
                        plane:
                          description: One of the networks that a core uses.
                          enum:
                          - sbi
                          - n2
                          - n3
                          - n4
                          - n6
                          type: string
                        subnet:
                          description: Its first address is the gateway.
                          maxLength: 43
                          type: string
                          x-kubernetes-validations:
                          - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                            rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                      required:
                      - address
                      - attachment
                      - plane
                      - subnet
                      type: object
                    maxItems: 5
                    type: array
                  requests:
                    default:
                      cpuMillis: 100
                      memoryMiB: 128
                    description: What a function's container requests.
                    properties:
                      cpuMillis:
                        default: 100
                        format: uint32
                        minimum: 0.0
                        type: integer
                      memoryMiB:
                        default: 128
                        format: uint32
                        minimum: 0.0
                        type: integer
                    type: object
                type: object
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
              functions:
                default: []
                description: A function's own reading, or those of a slice's functions.
                items:
                  description: How one network function stands.
                  properties:
                    addresses:
                      additionalProperties:
                        type: string
                      description: Where its peers reach it.
                      type: object
                    association:
                      description: For an SMF.
                      nullable: true
                      properties:
                        hasSessions:
                          description: It is known to have sessions, which a removal would cut.
                          type: boolean
                        message:
                          description: The evidence, or why there is none.
                          type: string
                        status:
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                      required:
                      - message
                      - status
                      type: object
                    deployed:
                      description: Its pod is available.
                      type: boolean
                    message:
                      description: Why not.
                      type: string
                    name:
                      type: string
                    role:
                      enum:
                      - Database
                      - NRF
                      - UDR
                      - UDM
                      - AUSF
                      - BSF
                      - PCF
                      - UPF
                      - SMF
                      - NSSF
                      - AMF
                      type: string
                  required:
                  - deployed
                  - name
                  - role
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
