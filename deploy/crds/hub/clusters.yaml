# Generated from crds/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.slicefed.dev
spec:
  group: slicefed.dev
  names:
    categories:
    - slicefed
    kind: Cluster
    plural: clusters
    singular: cluster
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.facts.kubernetesVersion
      name: Version
      type: string
    - jsonPath: .status.facts.nodes
      name: Nodes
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
        description: A member of the fleet.
        properties:
          spec:
            description: A member of the fleet.
            properties:
              cordoned:
                description: Takes no new work; what it has stays and is updated.
                type: boolean
              drained:
                description: Takes no new work, and what it has is moved or removed.
                type: boolean
              repairPaused:
                description: Drift is reported but not repaired.
                type: boolean
              site:
                description: What an administrator knows about the place.
                properties:
                  capacity:
                    description: What all its slices together may be promised.
                    properties:
                      downlink:
                        maxLength: 32
                        nullable: true
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                      maxUEs:
                        maximum: 1000000.0
                        minimum: 1.0
                        nullable: true
                        type: integer
                      uplink:
                        maxLength: 32
                        nullable: true
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                    type: object
                  gtp5g:
                    description: The gtp5g kernel module, in place of what its nodes report.
                    maxLength: 18
                    nullable: true
                    pattern: ^v?[0-9]+\.[0-9]+\.[0-9]+$
                    type: string
                  networks:
                    description: >-
                      Multus networks. On any other plane, functions are reached through their
                      Services.
                    items:
                      properties:
                        attachment:
                          description: A NetworkAttachmentDefinition with static IPAM, as `NAMESPACE/NAME`.
                          maxLength: 127
                          pattern: ^[-a-z0-9]+/[-a-z0-9]+$
                          type: string
                        cidr:
                          description: The hub gives each function an address from it. No other site may use it.
                          maxLength: 43
                          type: string
                          x-kubernetes-validations:
                          - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                            rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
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
                          description: The link's subnet, if it is wider than `cidr`. Its first address is the gateway.
                          maxLength: 43
                          nullable: true
                          type: string
                          x-kubernetes-validations:
                          - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                            rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                      required:
                      - attachment
                      - cidr
                      - plane
                      type: object
                    maxItems: 5
                    type: array
                  reservedCidrs:
                    description: Pod, service and interface ranges, which the site's UE pools avoid.
                    items:
                      maxLength: 43
                      type: string
                      x-kubernetes-validations:
                      - message: "must be an address range with no host bits set, of /30 or wider (IPv6: /62), such as 10.64.0.0/16"
                        rule: "isCIDR(self) && cidr(self).prefixLength() <= (cidr(self).ip().family() == 4 ? 30 : 62) && cidr(self) == cidr(self).masked()"
                    maxItems: 256
                    type: array
                  tacs:
                    description: Tracking areas that the site serves, in decimal.
                    items:
                      maximum: 16777215.0
                      minimum: 0.0
                      type: integer
                    maxItems: 16
                    type: array
                  timeZone:
                    description: For maintenance windows. UTC if absent.
                    maxLength: 64
                    nullable: true
                    type: string
                  values:
                    description: Free-form scalars for substitution and CEL.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              taints:
                description: Keep away work that does not tolerate them.
                items:
                  properties:
                    effect:
                      default: NoSchedule
                      description: "`NoSchedule` keeps new work away; `NoExecute` also removes what is there."
                      enum:
                      - NoSchedule
                      - NoExecute
                      type: string
                    key:
                      maxLength: 317
                      minLength: 1
                      type: string
                    value:
                      maxLength: 63
                      nullable: true
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                  required:
                  - key
                  type: object
                type: array
            type: object
          status:
            nullable: true
            properties:
              conditions:
                default: []
                description: "`Ready`, `Connected`, `RepairPaused` and `Conflicted`."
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
              facts:
                description: What an agent reports about its cluster. Facts never become labels.
                nullable: true
                properties:
                  agentVersion:
                    default: ""
                    type: string
                  allocatable:
                    default:
                      cpuMillis: 0
                      memoryBytes: 0
                      pods: 0
                    description: Summed over ready nodes.
                    properties:
                      cpuMillis:
                        default: 0
                        format: int64
                        type: integer
                      memoryBytes:
                        default: 0
                        format: int64
                        type: integer
                      pods:
                        default: 0
                        format: int64
                        type: integer
                    type: object
                  gtp5g:
                    default: []
                    description: Distinct versions of the gtp5g module, from node labels.
                    items:
                      type: string
                    type: array
                  kernels:
                    default: []
                    description: Distinct kernel versions.
                    items:
                      type: string
                    type: array
                  kubernetesVersion:
                    default: ""
                    type: string
                  multus:
                    default: false
                    description: Multus' API is installed.
                    type: boolean
                  nodes:
                    default: 0
                    format: int64
                    type: integer
                  ranges:
                    default: []
                    description: Pod and Service ranges, which the site's UE pools avoid.
                    items:
                      type: string
                    type: array
                  readyNodes:
                    default: 0
                    format: int64
                    type: integer
                type: object
              lastReport:
                description: >-
                  By the hub's clock. Absent while connected, or if it has not reported to this
                  run of the hub.
                nullable: true
                type: string
              observedGeneration:
                default: 0
                format: uint64
                minimum: 0.0
                type: integer
              summary:
                default:
                  failed: 0
                  progressing: 0
                  ready: 0
                  removing: 0
                  total: 0
                  unknown: 0
                  waiting: 0
                description: Placements counted by state.
                properties:
                  failed:
                    default: 0
                    format: uint
                    minimum: 0.0
                    type: integer
                  progressing:
                    default: 0
                    format: uint
                    minimum: 0.0
                    type: integer
                  ready:
                    default: 0
                    format: uint
                    minimum: 0.0
                    type: integer
                  removing:
                    default: 0
                    format: uint
                    minimum: 0.0
                    type: integer
                  total:
                    default: 0
                    format: uint
                    minimum: 0.0
                    type: integer
                  unknown:
                    default: 0
                    format: uint
                    minimum: 0.0
                    type: integer
                  waiting:
                    default: 0
                    format: uint
                    minimum: 0.0
                    type: integer
                type: object
              works:
                description: Only when detail is asked for.
                items:
                  description: One work in one cluster.
                  properties:
                    cluster:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    generation:
                      description: The generation that the revision was rendered from.
                      format: uint64
                      minimum: 0.0
                      nullable: true
                      type: integer
                    message:
                      type: string
                    revision:
                      description: The revision last ordered, which the state is about.
                      nullable: true
                      type: string
                    state:
                      description: Ordered from worst to best.
                      enum:
                      - Failed
                      - Unknown
                      - Progressing
                      - Removing
                      - Waiting
                      - Ready
                      type: string
                    uePool:
                      nullable: true
                      type: string
                    work:
                      maxLength: 160
                      type: string
                  required:
                  - cluster
                  - state
                  - work
                  type: object
                type: array
            type: object
        required:
        - spec
        title: Cluster
        type: object
    served: true
    storage: true
    subresources:
      status: {}
