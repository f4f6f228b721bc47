# Generated from crds/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networkintents.slicefed.dev
spec:
  group: slicefed.dev
  names:
    categories:
    - slicefed
    kind: NetworkIntent
    plural: networkintents
    singular: networkintent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.snssai
      name: S-NSSAI
      type: string
    - jsonPath: .spec.dnn
      name: DNN
      type: string
    - jsonPath: .status.summary.total
      name: Clusters
      type: integer
    - jsonPath: .status.rollout.phase
      name: Rollout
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
        description: This slice, from this template, on these clusters.
        properties:
          spec:
            properties:
              addressPool:
                default: default
                description: Where its UE pools are carved from.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              adopt:
                default: IfMatching
                description: Whether to take over an object that was there first.
                enum:
                - IfMatching
                - Always
                type: string
              core:
                default: default
                description: The MobileCore that the slice belongs to.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              deletionPolicy:
                default: Delete
                description: What removal does to the objects.
                enum:
                - Delete
                - Orphan
                type: string
              dependsOn:
                items:
                  description: Another work that must be Ready before this one is sent to a cluster.
                  properties:
                    cluster:
                      description: Where it must be Ready. The receiving cluster, if absent.
                      maxLength: 63
                      nullable: true
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    kind:
                      default: FleetBundle
                      enum:
                      - FleetBundle
                      - NetworkIntent
                      - MobileCore
                      type: string
                    name:
                      description: In the same tenant.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                type: array
              dnn:
                maxLength: 99
                pattern: >-
                  ^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$
                type: string
              drainDeadline:
                default: 10m
                description: How long removal waits for the AMF to drop the slice, and for sessions to end.
                maxLength: 40
                pattern: ^(0|([0-9]+(ms|s|m|h|d))+)$
                type: string
              ignoreFields:
                items:
                  description: Fields that others may change. slicefed sets them until someone else does.
                  properties:
                    paths:
                      description: JSON pointers into the manifest, each covering all below it.
                      items:
                        type: string
                      type: array
                    target:
                      description: Every object, if absent.
                      nullable: true
                      properties:
                        kind:
                          type: string
                        name:
                          nullable: true
                          type: string
                        namespace:
                          nullable: true
                          type: string
                      required:
                      - kind
                      type: object
                  required:
                  - paths
                  type: object
                type: array
              image:
                description: For the slice's SMF and UPF, in place of the core's image.
                maxLength: 512
                nullable: true
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.:/@]*[A-Za-z0-9])?$
                type: string
              onDrift:
                default: Repair
                description: What to do when someone edits or deletes a managed object.
                enum:
                - Repair
                - Report
                type: string
              onImmutableChange:
                default: Report
                description: What to do when a change hits an immutable field.
                enum:
                - Report
                - Recreate
                type: string
              overrides:
                items:
                  description: "Changes objects for some clusters: `mergePatch`, then `jsonPatch`, then `substitute`."
                  properties:
                    clusterSelector:
                      description: Every cluster, if absent.
                      nullable: true
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                maxLength: 317
                                minLength: 1
                                type: string
                              operator:
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          maxItems: 64
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          type: object
                      type: object
                    jsonPatch:
                      description: RFC 6902.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    mergePatch:
                      description: RFC 7396.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    substitute:
                      items:
                        description: >-
                          Sets one field from the cluster. Nothing is ever read from inside a manifest's
                          text.
                        properties:
                          format:
                            description: >-
                              Makes the value text, with `{}` standing for it. Without it the value keeps its
                              type.
                            nullable: true
                            type: string
                          from:
                            pattern: ^(name|labels\..+|site\.(tacs|timeZone|values\..+))$
                            type: string
                          path:
                            description: A JSON pointer.
                            type: string
                        required:
                        - from
                        - path
                        type: object
                      type: array
                    target:
                      description: Picks objects of a work.
                      properties:
                        kind:
                          type: string
                        name:
                          nullable: true
                          type: string
                        namespace:
                          nullable: true
                          type: string
                      required:
                      - kind
                      type: object
                  required:
                  - target
                  type: object
                maxItems: 1024
                type: array
              parameters:
                description: In place of the template's own values, within its bounds.
                properties:
                  downlinkPerUE:
                    maxLength: 32
                    nullable: true
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  fiveQi:
                    format: uint8
                    maximum: 255.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  guaranteedDownlink:
                    maxLength: 32
                    nullable: true
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  guaranteedUplink:
                    maxLength: 32
                    nullable: true
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                  maxUEs:
                    maximum: 1000000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  uplinkPerUE:
                    maxLength: 32
                    nullable: true
                    pattern: ^[0-9]+(\.[0-9]+)? ?(bps|[kKMGT]bps)$
                    type: string
                type: object
              placement:
                description: Which clusters get the work. A cluster must pass every filter that is given.
                properties:
                  cel:
                    description: A CEL expression over `name`, `labels`, `site` and `facts`.
                    maxLength: 1024
                    nullable: true
                    type: string
                  clusterNames:
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    nullable: true
                    type: array
                  clusterSelector:
                    description: "`{}` selects every cluster."
                    nullable: true
                    properties:
                      matchExpressions:
                        items:
                          properties:
                            key:
                              maxLength: 317
                              minLength: 1
                              type: string
                            operator:
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              items:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        maxItems: 64
                        type: array
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        type: object
                    type: object
                  count:
                    description: Any this many of the matching clusters, by free capacity.
                    maximum: 1000000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  failoverAfter:
                    description: "With `count`: replace a cluster that has been unreachable this long."
                    maxLength: 40
                    nullable: true
                    pattern: ^(0|([0-9]+(ms|s|m|h|d))+)$
                    type: string
                  spreadBy:
                    description: "With `count`: spread evenly over the values of this label."
                    maxLength: 317
                    minLength: 1
                    nullable: true
                    type: string
                  tolerations:
                    items:
                      properties:
                        effect:
                          description: Any effect, if absent.
                          enum:
                          - NoSchedule
                          - NoExecute
                          - null
                          nullable: true
                          type: string
                        key:
                          description: With `Exists`, no key tolerates every taint.
                          maxLength: 317
                          minLength: 1
                          nullable: true
                          type: string
                        operator:
                          default: Equal
                          enum:
                          - Equal
                          - Exists
                          type: string
                        value:
                          maxLength: 63
                          nullable: true
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                      type: object
                    type: array
                type: object
                x-kubernetes-validations:
                - message: give clusterSelector, clusterNames or cel
                  rule: has(self.clusterSelector) || has(self.clusterNames) || has(self.cel)
                - message: spreadBy and failoverAfter need count
                  rule: has(self.count) || !(has(self.spreadBy) || has(self.failoverAfter))
              priority:
                description: Within a tenant, the higher wins an object that two works want.
                format: int32
                type: integer
              rollout:
                default:
                  failureGrace: 10s
                  maxUnavailable: 25%
                  progressDeadline: 10m
                description: How a change reaches clusters.
                properties:
                  failureGrace:
                    default: 10s
                    description: How long a reported failure may last before the change is rolled back.
                    maxLength: 40
                    pattern: ^(0|([0-9]+(ms|s|m|h|d))+)$
                    type: string
                  maxUnavailable:
                    default: 25%
                    description: >-
                      Clusters that may be changing at once. `100%` sends to all with no health gate
                      and no rollback.
                    nullable: true
                    pattern: ^([1-9][0-9]*|([1-9][0-9]?|100)%)$
                    x-kubernetes-int-or-string: true
                  maxUnavailablePer:
                    description: A second budget, for each value of a label such as `region`.
                    nullable: true
                    properties:
                      label:
                        maxLength: 317
                        minLength: 1
                        type: string
                      value:
                        pattern: ^([1-9][0-9]*|([1-9][0-9]?|100)%)$
                        x-kubernetes-int-or-string: true
                    required:
                    - label
                    - value
                    type: object
                  progressDeadline:
                    default: 10m
                    description: How long a cluster may take to become healthy on a new revision.
                    maxLength: 40
                    pattern: ^(0|([0-9]+(ms|s|m|h|d))+)$
                    type: string
                  stages:
                    description: In order. Clusters in no stage go last.
                    items:
                      description: Takes its clusters from those that no earlier stage took.
                      properties:
                        approval:
                          description: The stage begins only after `slicefed rollout approve`.
                          type: boolean
                        clusterSelector:
                          description: Matches when every requirement holds. An empty selector matches everything.
                          nullable: true
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    maxLength: 317
                                    minLength: 1
                                    type: string
                                  operator:
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    items:
                                      maxLength: 63
                                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              maxItems: 64
                              type: array
                            matchLabels:
                              additionalProperties:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              type: object
                          type: object
                        count:
                          description: At most this many clusters.
                          nullable: true
                          pattern: ^([1-9][0-9]*|([1-9][0-9]?|100)%)$
                          x-kubernetes-int-or-string: true
                        maxUnavailable:
                          description: Replaces the rollout's budget. A percentage is of this stage's clusters.
                          nullable: true
                          pattern: ^([1-9][0-9]*|([1-9][0-9]?|100)%)$
                          x-kubernetes-int-or-string: true
                        name:
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        soak:
                          description: How long the stage must stay healthy before the next begins.
                          maxLength: 40
                          pattern: ^(0|([0-9]+(ms|s|m|h|d))+)$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                  windows:
                    description: When running work may change, in each cluster's time zone. Any time, if empty.
                    items:
                      description: Ends on the next day if `end` is before `start`.
                      properties:
                        days:
                          description: The days on which it opens. Every day, if empty.
                          items:
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          type: array
                        end:
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        start:
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                      required:
                      - end
                      - start
                      type: object
                    type: array
                type: object
              sessionType:
                default: IPv4
                description: Which addresses a UE gets.
                enum:
                - IPv4
                - IPv6
                - IPv4v6
                type: string
              snssai:
                properties:
                  allocateSd:
                    description: "Without `sd`: the hub picks a free one, and keeps it."
                    type: boolean
                  sd:
                    description: Six hex digits.
                    maxLength: 6
                    nullable: true
                    pattern: ^[0-9a-fA-F]{6}$
                    type: string
                    x-kubernetes-validations:
                    - message: "ffffff means no SD: leave sd out"
                      rule: self.lowerAscii() != 'ffffff'
                  sst:
                    description: The template's, if absent.
                    format: uint8
                    maximum: 255.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                type: object
              template:
                description: A SliceTemplate.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              templateVersion:
                description: >-
                  The hub fills in the newest when the intent is made, and it stays until you
                  change it.
                maximum: 1000000.0
                minimum: 1.0
                nullable: true
                type: integer
              topology:
                description: In place of the template's.
                nullable: true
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
            required:
            - dnn
            - placement
            - template
            type: object
          status:
            description: The status of an intent, bundle or core.
            nullable: true
            properties:
              causes:
                description: Clusters that are not Ready, grouped by cause, worst first.
                items:
                  properties:
                    clusters:
                      description: The first few.
                      items:
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      type: array
                    count:
                      format: uint
                      minimum: 0.0
                      type: integer
                    message:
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
                  required:
                  - clusters
                  - count
                  - message
                  - state
                  type: object
                type: array
              clusters:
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
              conditions:
                default: []
                description: "`Ready`, `Progressing` and `Conflicted`; for an intent also `Deployed`, `Associated`, `Served` and `InUse`."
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
              rollout:
                default:
                  message: ""
                  phase: Progressing
                properties:
                  message:
                    default: ""
                    type: string
                  phase:
                    default: Progressing
                    enum:
                    - Progressing
                    - Soaking
                    - AwaitingApproval
                    - RemovalHeld
                    - Paused
                    - RolledBack
                    - Deleting
                    - Complete
                    type: string
                  stage:
                    description: The stage in progress, where the rollout has stages.
                    nullable: true
                    type: string
                type: object
              snssai:
                description: A slice's identity, as `SST/SD`.
                nullable: true
                type: string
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
              unenforced:
                description: Requested attributes that nothing enforces.
                items:
                  type: string
                type: array
              warnings:
                description: What may keep UEs from using a slice that is otherwise sound.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        title: NetworkIntent
        type: object
        x-kubernetes-validations:
        - message: the name must start with a letter, hold no dot and have at most 50 characters
          rule: self.metadata.name.matches('^[a-z][-a-z0-9]{0,49}$')
    served: true
    storage: true
    subresources:
      status: {}
