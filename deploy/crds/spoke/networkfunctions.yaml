# Generated from crds/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networkfunctions.slicefed.dev
spec:
  group: slicefed.dev
  names:
    categories:
    - slicefed
    kind: NetworkFunction
    plural: networkfunctions
    shortNames:
    - nf
    singular: networkfunction
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.role
      name: Role
      type: string
    - jsonPath: .spec.provider
      name: Provider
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
        description: One 5G core function.
        properties:
          spec:
            description: "One 5G core function: a Deployment, a Service and its configuration."
            properties:
              amfSet:
                description: "For an AMF: its AMF Set ID, which makes its GUAMI unique."
                format: uint16
                maximum: 1023.0
                minimum: 1.0
                nullable: true
                type: integer
              databaseUri:
                description: For a UDR, a PCF, and free5GC's NRF.
                maxLength: 500
                nullable: true
                pattern: ^mongodb://[-A-Za-z0-9.:,\[\]]+/[-A-Za-z0-9_]+$
                type: string
              exposure:
                default: ClusterIP
                description: Where it is reached on each plane that has no interface.
                enum:
                - ClusterIP
                - LoadBalancer
                type: string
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
              maxPeers:
                description: How many other functions it must be able to know.
                maximum: 1000000.0
                minimum: 1.0
                nullable: true
                type: integer
              maxUEs:
                default: 1000
                maximum: 1000000.0
                minimum: 1.0
                type: integer
              nrfUri:
                maxLength: 300
                nullable: true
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
                type: array
              provider:
                default: open5gs
                enum:
                - open5gs
                - free5gc
                type: string
              rendering:
                default: v1
                description: |-
                  How an agent turns a function into objects. An agent renders each version the same way for
                  ever, so that upgrading it restarts nothing.
                enum:
                - v1
                type: string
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
              slices:
                description: "For an AMF or NSSF: every slice of the network, in a stable order."
                items:
                  properties:
                    dnns:
                      description: Only free5GC's AMF lists them.
                      items:
                        maxLength: 99
                        pattern: >-
                          ^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$
                        type: string
                      maxItems: 4096
                      type: array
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
                  required:
                  - snssai
                  type: object
                maxItems: 1024
                type: array
              smf:
                nullable: true
                properties:
                  central:
                    description: >-
                      It serves many sites, so it is Ready even while some of their UPFs are not
                      associated.
                    type: boolean
                  dns:
                    default:
                    - "8.8.8.8"
                    items:
                      format: ipv4
                      type: string
                    maxItems: 2
                    minItems: 1
                    type: array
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
                  upfs:
                    description: Each with a DNN of its own, which is what selects it.
                    items:
                      description: "A UPF as its SMF knows it: by address, since a name that does not resolve aborts Open5GS."
                      properties:
                        n3:
                          format: ipv4
                          type: string
                        n4:
                          format: ipv4
                          type: string
                        session:
                          description: The data network and addresses that an SMF and a UPF must agree on.
                          properties:
                            dnn:
                              maxLength: 99
                              pattern: >-
                                ^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$
                              type: string
                            secondUePool:
                              maxLength: 43
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                                rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                            uePool:
                              maxLength: 43
                              type: string
                              x-kubernetes-validations:
                              - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                                rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                          required:
                          - dnn
                          - uePool
                          type: object
                      required:
                      - n3
                      - n4
                      - session
                      type: object
                    maxItems: 256
                    minItems: 1
                    type: array
                required:
                - snssai
                - upfs
                type: object
              tacs:
                description: For an SMF, AMF or NSSF. An SMF with none serves all.
                items:
                  maximum: 16777215.0
                  minimum: 0.0
                  type: integer
                maxItems: 65536
                type: array
              upf:
                description: The data network and addresses that an SMF and a UPF must agree on.
                nullable: true
                properties:
                  dnn:
                    maxLength: 99
                    pattern: >-
                      ^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$
                    type: string
                  secondUePool:
                    maxLength: 43
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                      rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                  uePool:
                    maxLength: 43
                    type: string
                    x-kubernetes-validations:
                    - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                      rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                required:
                - dnn
                - uePool
                type: object
            required:
            - role
            type: object
            x-kubernetes-validations:
            - message: role cannot change
              rule: self.role == oldSelf.role
            - message: give smf for an SMF, and only then
              rule: has(self.smf) == (self.role == 'SMF')
            - message: give upf for a UPF, and only then
              rule: has(self.upf) == (self.role == 'UPF')
            - message: this role needs plmns
              rule: self.role in ['UPF', 'Database'] || has(self.plmns)
            - message: this role needs nrfUri
              rule: self.role in ['UPF', 'Database', 'NRF'] || has(self.nrfUri)
            - message: this role needs slices and tacs
              rule: "!(self.role in ['AMF', 'NSSF']) || (has(self.slices) && has(self.tacs))"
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
        title: NetworkFunction
        type: object
        x-kubernetes-validations:
        - message: the name must start with a letter, hold no dot and have at most 63 characters
          rule: self.metadata.name.matches('^[a-z][-a-z0-9]{0,62}$')
    served: true
    storage: true
    subresources:
      status: {}
