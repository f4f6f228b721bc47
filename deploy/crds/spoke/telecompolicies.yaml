# Generated from crds/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: telecompolicies.slicefed.dev
spec:
  group: slicefed.dev
  names:
    categories:
    - slicefed
    kind: TelecomPolicy
    plural: telecompolicies
    singular: telecompolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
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
        description: Limits and isolation rules, held by the hub and sent to every cluster.
        properties:
          spec:
            description: Limits and isolation rules. Every policy that covers a tenant must be met.
            properties:
              isolation:
                default: {}
                properties:
                  networkPolicy:
                    description: Gives each slice a NetworkPolicy that keeps other slices' pods out.
                    type: boolean
                  quota:
                    description: Gives each tenant's slice namespace a ResourceQuota on requests.
                    nullable: true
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
              limits:
                default: {}
                description: >-
                  A list that is absent allows anything; an empty one allows nothing. Numbers are
                  for one slice at one site.
                properties:
                  maxGuaranteedThroughput:
                    maxLength: 32
                    nullable: true
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  maxThroughputPerUE:
                    description: In either direction.
                    maxLength: 32
                    nullable: true
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  maxUEs:
                    maximum: 1000000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  regions:
                    description: Values of a cluster's `region` label at which slices may run.
                    items:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    nullable: true
                    type: array
                  registries:
                    description: >-
                      Hosts, or hosts with a path, such as `registry.example/5g`. An image that names
                      no host is from `docker.io`.
                    items:
                      type: string
                    nullable: true
                    type: array
                  ssts:
                    items:
                      format: uint8
                      maximum: 255.0
                      minimum: 0.0
                      type: integer
                    nullable: true
                    type: array
                type: object
              tenants:
                description: Every tenant, if empty.
                items:
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                type: array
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
        title: TelecomPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
