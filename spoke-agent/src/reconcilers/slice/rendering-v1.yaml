---
apiVersion: slicefed.dev/v1alpha1
kind: NetworkFunction
metadata:
  labels:
    slicefed.dev/slice: factory
  name: factory-upf
  namespace: default
spec:
  image: gradiant/open5gs:2.7.5
  maxUEs: 1000
  provider: open5gs
  rendering: v1
  role: UPF
  upf:
    dnn: factory
    uePool: 10.64.0.0/22
---
apiVersion: v1
data:
  upf.yaml: |
    global:
      max:
        ue: 2024
    upf:
      gtpu:
        server:
        - dev: eth0
          port: 2152
      metrics:
        server:
        - dev: eth0
          port: 9090
      pfcp:
        server:
        - dev: eth0
          port: 8805
      session:
      - dev: ogstun
        dnn: factory
        gateway: "10.64.0.1"
        subnet: 10.64.0.0/22
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: factory-upf
  name: factory-upf
  namespace: default
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: factory-upf
  name: factory-upf
  namespace: default
spec:
  ports:
  - name: metrics
    port: 9090
    protocol: TCP
  - name: pfcp
    port: 8805
    protocol: UDP
  - name: gtpu
    port: 2152
    protocol: UDP
  selector:
    slicefed.dev/function: factory-upf
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: factory-upf
  name: factory-upf
  namespace: default
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: factory-upf
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: 178b264d7b48c976
      labels:
        app.kubernetes.io/name: upf
        slicefed.dev/function: factory-upf
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-upfd
        - -c
        - /etc/slicefed/upf.yaml
        image: gradiant/open5gs:2.7.5
        name: upf
        ports:
        - containerPort: 9090
          name: metrics
          protocol: TCP
        - containerPort: 8805
          name: pfcp
          protocol: UDP
        - containerPort: 2152
          name: gtpu
          protocol: UDP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: metrics
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          privileged: true
          runAsUser: 0
        volumeMounts:
        - mountPath: /etc/slicefed
          name: config
          readOnly: true
      enableServiceLinks: false
      initContainers:
      - command:
        - sh
        - -ec
        - |-
          ip link show "$3" >/dev/null 2>&1 || ip tuntap add name "$3" mode tun
          ip address replace "$1" dev "$3"
          ip link set "$3" up
          echo 1 >/proc/sys/net/ipv4/ip_forward
          iptables -t nat -A POSTROUTING -s "$2" ! -o "$3" -j MASQUERADE
        - sh
        - 10.64.0.1/22
        - 10.64.0.0/22
        - ogstun
        image: gradiant/open5gs:2.7.5
        name: network
        securityContext:
          privileged: true
          runAsUser: 0
      volumes:
      - configMap:
          name: factory-upf
        name: config
---
apiVersion: slicefed.dev/v1alpha1
kind: NetworkFunction
metadata:
  labels:
    slicefed.dev/slice: factory
  name: factory-smf
  namespace: default
spec:
  image: gradiant/open5gs:2.7.5
  maxUEs: 1000
  provider: open5gs
  rendering: v1
  role: SMF
  smf:
    dns:
    - "8.8.8.8"
    nrfUri: http://nrf.example:7777
    plmns:
    - mcc: "001"
      mnc: "01"
    session:
      dnn: factory
      uePool: 10.64.0.0/22
    snssai:
      sd: "000010"
      sst: 2
    tacs:
    - 7
    upfAddress: "192.0.2.1"
---
apiVersion: v1
data:
  smf.yaml: |
    global:
      max:
        ue: 2024
    smf:
      dns:
      - "8.8.8.8"
      gtpu:
        server:
        - dev: eth0
          port: 2152
      info:
      - s_nssai:
        - dnn:
          - factory
          sd: "000010"
          sst: 2
        tai:
        - plmn_id:
            mcc: "001"
            mnc: "01"
          tac:
          - 7
      metrics:
        server:
        - dev: eth0
          port: 9090
      mtu: 1400
      pfcp:
        client:
          upf:
          - address: "192.0.2.1"
        server:
        - dev: eth0
          port: 8805
      sbi:
        client:
          nrf:
          - uri: http://nrf.example:7777
        server:
        - dev: eth0
          port: 7777
      session:
      - dnn: factory
        gateway: "10.64.0.1"
        subnet: 10.64.0.0/22
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: factory-smf
  name: factory-smf
  namespace: default
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: factory-smf
  name: factory-smf
  namespace: default
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  - name: pfcp
    port: 8805
    protocol: UDP
  - name: gtpu
    port: 2152
    protocol: UDP
  - name: metrics
    port: 9090
    protocol: TCP
  selector:
    slicefed.dev/function: factory-smf
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: factory-smf
  name: factory-smf
  namespace: default
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: factory-smf
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: 364f04b3ea155030
      labels:
        app.kubernetes.io/name: smf
        slicefed.dev/function: factory-smf
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-smfd
        - -c
        - /etc/slicefed/smf.yaml
        image: gradiant/open5gs:2.7.5
        name: smf
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        - containerPort: 8805
          name: pfcp
          protocol: UDP
        - containerPort: 2152
          name: gtpu
          protocol: UDP
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: sbi
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - mountPath: /etc/slicefed
          name: config
          readOnly: true
      enableServiceLinks: false
      volumes:
      - configMap:
          name: factory-smf
        name: config
