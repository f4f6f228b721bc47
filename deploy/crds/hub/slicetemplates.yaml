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
    - jsonPath: .spec.version
      name: Version
      type: integer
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
        description: "A versioned catalog entry: a kind of slice."
        properties:
          spec:
            description: One version of a catalog entry. A version never changes once it is applied.
            properties:
              description:
                type: string
              maxUEs:
                description: UEs at each site (3GPP `maxNumberofUEs`). Sizes the UE pool and the functions.
                maximum: 1000000.0
                minimum: 1.0
                type: integer
              parameters:
                default: {}
                description: What an intent may set, and within which bounds. It may set nothing else.
                properties:
                  downlinkPerUE:
                    description: Both ends are allowed.
                    nullable: true
                    properties:
                      max:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                      min:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                    required:
                    - max
                    - min
                    type: object
                  fiveQi:
                    description: Both ends are allowed.
                    nullable: true
                    properties:
                      max:
                        format: uint8
                        maximum: 255.0
                        minimum: 0.0
                        type: integer
                      min:
                        format: uint8
                        maximum: 255.0
                        minimum: 0.0
                        type: integer
                    required:
                    - max
                    - min
                    type: object
                  guaranteedDownlink:
                    description: Both ends are allowed.
                    nullable: true
                    properties:
                      max:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                      min:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                    required:
                    - max
                    - min
                    type: object
                  guaranteedUplink:
                    description: Both ends are allowed.
                    nullable: true
                    properties:
                      max:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                      min:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                    required:
                    - max
                    - min
                    type: object
                  maxUEs:
                    description: Both ends are allowed.
                    nullable: true
                    properties:
                      max:
                        maximum: 1000000.0
                        minimum: 1.0
                        type: integer
                      min:
                        maximum: 1000000.0
                        minimum: 1.0
                        type: integer
                    required:
                    - max
                    - min
                    type: object
                  uplinkPerUE:
                    description: Both ends are allowed.
                    nullable: true
                    properties:
                      max:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                      min:
                        maxLength: 32
                        pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                        type: string
                    required:
                    - max
                    - min
                    type: object
                type: object
              qos:
                description: >-
                  Attributes of the 3GPP ServiceProfile. Nothing that slicefed deploys enforces
                  them on traffic.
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
              sizing:
                default:
                  smf:
                    cpuMillis: 100
                    memoryMiB: 128
                  upf:
                    cpuMillis: 100
                    memoryMiB: 128
                properties:
                  smf:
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
                  upf:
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
              sst:
                description: Slice/service type.
                format: uint8
                maximum: 255.0
                minimum: 0.0
                type: integer
              topology:
                default:
                  smf: PerSite
                description: Where a slice's functions run. Each site always has a UPF of its own.
                properties:
                  dnnPerSite:
                    description: Each site gets the DNN `DNN.CLUSTER`.
                    type: boolean
                  loadSharing:
                    description: >-
                      A UE may be served by any of several sites, so their SMFs need not be told
                      apart.
                    type: boolean
                  smf:
                    default: PerSite
                    description: "`Central` is one SMF for all sites, beside the core's NRF. It needs `dnnPerSite`."
                    enum:
                    - PerSite
                    - Central
                    type: string
                type: object
              version:
                default: 1
                description: To change a template, apply it with a higher version.
                maximum: 1000000.0
                minimum: 1.0
                type: integer
            required:
            - maxUEs
            - qos
            - sst
            type: object
          status:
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
              versions:
                default: []
                description: Oldest first. `spec` is the last.
                items:
                  properties:
                    intents:
                      description: How many intents are pinned to it.
                      format: uint
                      minimum: 0.0
                      type: integer
                    spec:
                      description: One version of a catalog entry. A version never changes once it is applied.
                      properties:
                        description:
                          type: string
                        maxUEs:
                          description: UEs at each site (3GPP `maxNumberofUEs`). Sizes the UE pool and the functions.
                          maximum: 1000000.0
                          minimum: 1.0
                          type: integer
                        parameters:
                          default: {}
                          description: What an intent may set, and within which bounds. It may set nothing else.
                          properties:
                            downlinkPerUE:
                              description: Both ends are allowed.
                              nullable: true
                              properties:
                                max:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                                min:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                              required:
                              - max
                              - min
                              type: object
                            fiveQi:
                              description: Both ends are allowed.
                              nullable: true
                              properties:
                                max:
                                  format: uint8
                                  maximum: 255.0
                                  minimum: 0.0
                                  type: integer
                                min:
                                  format: uint8
                                  maximum: 255.0
                                  minimum: 0.0
                                  type: integer
                              required:
                              - max
                              - min
                              type: object
                            guaranteedDownlink:
                              description: Both ends are allowed.
                              nullable: true
                              properties:
                                max:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                                min:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                              required:
                              - max
                              - min
                              type: object
                            guaranteedUplink:
                              description: Both ends are allowed.
                              nullable: true
                              properties:
                                max:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                                min:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                              required:
                              - max
                              - min
                              type: object
                            maxUEs:
                              description: Both ends are allowed.
                              nullable: true
                              properties:
                                max:
                                  maximum: 1000000.0
                                  minimum: 1.0
                                  type: integer
                                min:
                                  maximum: 1000000.0
                                  minimum: 1.0
                                  type: integer
                              required:
                              - max
                              - min
                              type: object
                            uplinkPerUE:
                              description: Both ends are allowed.
                              nullable: true
                              properties:
                                max:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                                min:
                                  maxLength: 32
                                  pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                                  type: string
                              required:
                              - max
                              - min
                              type: object
                          type: object
                        qos:
                          description: >-
                            Attributes of the 3GPP ServiceProfile. Nothing that slicefed deploys enforces
                            them on traffic.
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
                        sizing:
                          default:
                            smf:
                              cpuMillis: 100
                              memoryMiB: 128
                            upf:
                              cpuMillis: 100
                              memoryMiB: 128
                          properties:
                            smf:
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
                            upf:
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
                        sst:
                          description: Slice/service type.
                          format: uint8
                          maximum: 255.0
                          minimum: 0.0
                          type: integer
                        topology:
                          default:
                            smf: PerSite
                          description: Where a slice's functions run. Each site always has a UPF of its own.
                          properties:
                            dnnPerSite:
                              description: Each site gets the DNN `DNN.CLUSTER`.
                              type: boolean
                            loadSharing:
                              description: >-
                                A UE may be served by any of several sites, so their SMFs need not be told
                                apart.
                              type: boolean
                            smf:
                              default: PerSite
                              description: "`Central` is one SMF for all sites, beside the core's NRF. It needs `dnnPerSite`."
                              enum:
                              - PerSite
                              - Central
                              type: string
                          type: object
                        version:
                          default: 1
                          description: To change a template, apply it with a higher version.
                          maximum: 1000000.0
                          minimum: 1.0
                          type: integer
                      required:
                      - maxUEs
                      - qos
                      - sst
                      type: object
                  required:
                  - intents
                  - spec
                  type: object
                type: array
            type: object
        required:
        - spec
        title: SliceTemplate
        type: object
    served: true
    storage: true
    subresources:
      status: {}
