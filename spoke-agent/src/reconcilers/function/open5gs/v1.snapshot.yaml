# Rendering v1. A change to these objects needs a new Rendering.
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: nrf
    slicefed.dev/function: nrf-service
  name: nrf-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: nrf-service
  type: ClusterIP
---
apiVersion: v1
data:
  nrf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    nrf:
      serving:
      - plmn_id:
          mcc: "001"
          mnc: "01"
      - plmn_id:
          mcc: "001"
          mnc: "02"
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: nrf
    slicefed.dev/function: nrf-service
  name: nrf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: nrf
    slicefed.dev/function: nrf-service
  name: nrf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: nrf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: 06a92537dac0918d
      labels:
        app.kubernetes.io/name: nrf
        slicefed.dev/function: nrf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-nrfd
        - -c
        - /etc/slicefed/nrf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: nrf
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: nrf-service
        name: files
---
apiVersion: v1
data:
  nrf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    nrf:
      serving:
      - plmn_id:
          mcc: "001"
          mnc: "01"
      - plmn_id:
          mcc: "001"
          mnc: "02"
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: nrf
    slicefed.dev/function: nrf-multus
  name: nrf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: nrf
    slicefed.dev/function: nrf-multus
  name: nrf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: nrf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: e342b07b2f860a82
      labels:
        app.kubernetes.io/name: nrf
        slicefed.dev/function: nrf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-nrfd
        - -c
        - /etc/slicefed/nrf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: nrf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: nrf-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: udr
    slicefed.dev/function: udr-service
  name: udr-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: udr-service
  type: ClusterIP
---
apiVersion: v1
data:
  udr.yaml: |
    db_uri: mongodb://database:27017/open5gs
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    udr:
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: udr
    slicefed.dev/function: udr-service
  name: udr-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: udr
    slicefed.dev/function: udr-service
  name: udr-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: udr-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: f3b2094364ec309e
      labels:
        app.kubernetes.io/name: udr
        slicefed.dev/function: udr-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - env
        - -u
        - DB_URI
        - open5gs-udrd
        - -c
        - /etc/slicefed/udr.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: udr
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: udr-service
        name: files
---
apiVersion: v1
data:
  udr.yaml: |
    db_uri: mongodb://database:27017/open5gs
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    udr:
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: udr
    slicefed.dev/function: udr-multus
  name: udr-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: udr
    slicefed.dev/function: udr-multus
  name: udr-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: udr-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: 76a401b471fa17b7
      labels:
        app.kubernetes.io/name: udr
        slicefed.dev/function: udr-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - env
        - -u
        - DB_URI
        - open5gs-udrd
        - -c
        - /etc/slicefed/udr.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: udr
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: udr-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: udm
    slicefed.dev/function: udm-service
  name: udm-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: udm-service
  type: ClusterIP
---
apiVersion: v1
data:
  udm.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    udm:
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: udm
    slicefed.dev/function: udm-service
  name: udm-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: udm
    slicefed.dev/function: udm-service
  name: udm-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: udm-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: e8c4d3ab5e2a3dd7
      labels:
        app.kubernetes.io/name: udm
        slicefed.dev/function: udm-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-udmd
        - -c
        - /etc/slicefed/udm.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: udm
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: udm-service
        name: files
---
apiVersion: v1
data:
  udm.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    udm:
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: udm
    slicefed.dev/function: udm-multus
  name: udm-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: udm
    slicefed.dev/function: udm-multus
  name: udm-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: udm-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: 6de5d46b11e82d23
      labels:
        app.kubernetes.io/name: udm
        slicefed.dev/function: udm-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-udmd
        - -c
        - /etc/slicefed/udm.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: udm
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: udm-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: ausf
    slicefed.dev/function: ausf-service
  name: ausf-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: ausf-service
  type: ClusterIP
---
apiVersion: v1
data:
  ausf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    ausf:
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: ausf
    slicefed.dev/function: ausf-service
  name: ausf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: ausf
    slicefed.dev/function: ausf-service
  name: ausf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: ausf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: c5b1e5a66d9deb10
      labels:
        app.kubernetes.io/name: ausf
        slicefed.dev/function: ausf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-ausfd
        - -c
        - /etc/slicefed/ausf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: ausf
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: ausf-service
        name: files
---
apiVersion: v1
data:
  ausf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    ausf:
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: ausf
    slicefed.dev/function: ausf-multus
  name: ausf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: ausf
    slicefed.dev/function: ausf-multus
  name: ausf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: ausf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: 466d7d7d6f9eb0fb
      labels:
        app.kubernetes.io/name: ausf
        slicefed.dev/function: ausf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-ausfd
        - -c
        - /etc/slicefed/ausf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: ausf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: ausf-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: bsf
    slicefed.dev/function: bsf-service
  name: bsf-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: bsf-service
  type: ClusterIP
---
apiVersion: v1
data:
  bsf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    bsf:
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: bsf
    slicefed.dev/function: bsf-service
  name: bsf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: bsf
    slicefed.dev/function: bsf-service
  name: bsf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: bsf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: 59967c0611ccd804
      labels:
        app.kubernetes.io/name: bsf
        slicefed.dev/function: bsf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-bsfd
        - -c
        - /etc/slicefed/bsf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: bsf
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: bsf-service
        name: files
---
apiVersion: v1
data:
  bsf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    bsf:
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: bsf
    slicefed.dev/function: bsf-multus
  name: bsf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: bsf
    slicefed.dev/function: bsf-multus
  name: bsf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: bsf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: ad7de64e9b3daf15
      labels:
        app.kubernetes.io/name: bsf
        slicefed.dev/function: bsf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-bsfd
        - -c
        - /etc/slicefed/bsf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: bsf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: bsf-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: pcf
    slicefed.dev/function: pcf-service
  name: pcf-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: pcf-service
  type: ClusterIP
---
apiVersion: v1
data:
  pcf.yaml: |
    db_uri: mongodb://database:27017/open5gs
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    pcf:
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
      metrics:
        server:
        - dev: eth0
          port: 9090
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: pcf
    slicefed.dev/function: pcf-service
  name: pcf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: pcf
    slicefed.dev/function: pcf-service
  name: pcf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: pcf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: dabb99bedd067913
      labels:
        app.kubernetes.io/name: pcf
        slicefed.dev/function: pcf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - env
        - -u
        - DB_URI
        - open5gs-pcfd
        - -c
        - /etc/slicefed/pcf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: pcf
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: pcf-service
        name: files
---
apiVersion: v1
data:
  pcf.yaml: |
    db_uri: mongodb://database:27017/open5gs
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    pcf:
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
      metrics:
        server:
        - dev: eth0
          port: 9090
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: pcf
    slicefed.dev/function: pcf-multus
  name: pcf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: pcf
    slicefed.dev/function: pcf-multus
  name: pcf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: pcf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: db45a6d208e6cf3e
      labels:
        app.kubernetes.io/name: pcf
        slicefed.dev/function: pcf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - env
        - -u
        - DB_URI
        - open5gs-pcfd
        - -c
        - /etc/slicefed/pcf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: pcf
        ports:
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: pcf-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: nssf
    slicefed.dev/function: nssf-service
  name: nssf-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: nssf-service
  type: ClusterIP
---
apiVersion: v1
data:
  nssf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    nssf:
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
          nsi:
          - uri: http://192.0.2.1:7777
            s_nssai:
              sst: 1
          - uri: http://192.0.2.1:7777
            s_nssai:
              sst: 2
              sd: 00000a
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: nssf
    slicefed.dev/function: nssf-service
  name: nssf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: nssf
    slicefed.dev/function: nssf-service
  name: nssf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: nssf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: c6e6df1b0a4fd5ca
      labels:
        app.kubernetes.io/name: nssf
        slicefed.dev/function: nssf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-nssfd
        - -c
        - /etc/slicefed/nssf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: nssf
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: nssf-service
        name: files
---
apiVersion: v1
data:
  nssf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    nssf:
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
          nsi:
          - uri: http://192.0.2.1:7777
            s_nssai:
              sst: 1
          - uri: http://192.0.2.1:7777
            s_nssai:
              sst: 2
              sd: 00000a
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: nssf
    slicefed.dev/function: nssf-multus
  name: nssf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: nssf
    slicefed.dev/function: nssf-multus
  name: nssf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: nssf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: 971cd4880a77fe27
      labels:
        app.kubernetes.io/name: nssf
        slicefed.dev/function: nssf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-nssfd
        - -c
        - /etc/slicefed/nssf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: nssf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: nssf-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: amf
    slicefed.dev/function: amf-service
  name: amf-service
spec:
  ports:
  - name: sbi
    port: 7777
    protocol: TCP
  - name: ngap
    port: 38412
    protocol: SCTP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: amf-service
  type: ClusterIP
---
apiVersion: v1
data:
  amf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    amf:
      amf_name: slicefed-amf-3
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
      ngap:
        server:
        - dev: eth0
          port: 38412
      metrics:
        server:
        - dev: eth0
          port: 9090
      guami:
      - plmn_id:
          mcc: "001"
          mnc: "01"
        amf_id:
          region: 1
          set: 3
      - plmn_id:
          mcc: "001"
          mnc: "02"
        amf_id:
          region: 1
          set: 3
      tai:
      - plmn_id:
          mcc: "001"
          mnc: "01"
        tac:
        - 1
        - 70000
      - plmn_id:
          mcc: "001"
          mnc: "02"
        tac:
        - 1
        - 70000
      plmn_support:
      - plmn_id:
          mcc: "001"
          mnc: "01"
        s_nssai:
        - sst: 1
        - sst: 2
          sd: 00000a
      - plmn_id:
          mcc: "001"
          mnc: "02"
        s_nssai:
        - sst: 1
        - sst: 2
          sd: 00000a
      security:
        integrity_order:
        - NIA2
        - NIA1
        ciphering_order:
        - NEA2
        - NEA1
        - NEA0
      time:
        t3512:
          value: 3600
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: amf
    slicefed.dev/function: amf-service
  name: amf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: amf
    slicefed.dev/function: amf-service
  name: amf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: amf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: 5970f23cd29686f5
      labels:
        app.kubernetes.io/name: amf
        slicefed.dev/function: amf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-amfd
        - -c
        - /etc/slicefed/amf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: amf
        ports:
        - containerPort: 7777
          name: sbi
          protocol: TCP
        - containerPort: 38412
          name: ngap
          protocol: SCTP
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: amf-service
        name: files
---
apiVersion: v1
data:
  amf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    amf:
      amf_name: slicefed-amf-3
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
      ngap:
        server:
        - address: "10.2.0.7"
          port: 38412
      metrics:
        server:
        - dev: eth0
          port: 9090
      guami:
      - plmn_id:
          mcc: "001"
          mnc: "01"
        amf_id:
          region: 1
          set: 3
      - plmn_id:
          mcc: "001"
          mnc: "02"
        amf_id:
          region: 1
          set: 3
      tai:
      - plmn_id:
          mcc: "001"
          mnc: "01"
        tac:
        - 1
        - 70000
      - plmn_id:
          mcc: "001"
          mnc: "02"
        tac:
        - 1
        - 70000
      plmn_support:
      - plmn_id:
          mcc: "001"
          mnc: "01"
        s_nssai:
        - sst: 1
        - sst: 2
          sd: 00000a
      - plmn_id:
          mcc: "001"
          mnc: "02"
        s_nssai:
        - sst: 1
        - sst: 2
          sd: 00000a
      security:
        integrity_order:
        - NIA2
        - NIA1
        ciphering_order:
        - NEA2
        - NEA1
        - NEA0
      time:
        t3512:
          value: 3600
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: amf
    slicefed.dev/function: amf-multus
  name: amf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: amf
    slicefed.dev/function: amf-multus
  name: amf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: amf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"},{\"interface\":\"n2\",\"ips\":[\"10.2.0.7/24\"],\"name\":\"n2\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: 8d46a26edd15d024
      labels:
        app.kubernetes.io/name: amf
        slicefed.dev/function: amf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-amfd
        - -c
        - /etc/slicefed/amf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: amf
        ports:
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: amf-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: smf-service
  name: smf-service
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
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: smf-service
  type: ClusterIP
---
apiVersion: v1
data:
  smf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    smf:
      sbi:
        server:
        - dev: eth0
          port: 7777
          advertise: "192.0.2.10"
        client:
          nrf:
          - uri: http://192.0.2.1:7777
      pfcp:
        server:
        - dev: eth0
          port: 8805
          advertise: "192.0.2.10"
        client:
          upf:
          - address: "10.4.0.101"
            dnn: factory.edge-1
          - address: "10.4.0.102"
            dnn: factory.edge-2
      gtpu:
        server:
        - dev: eth0
          port: 2152
          advertise: "192.0.2.10"
      metrics:
        server:
        - dev: eth0
          port: 9090
      info:
      - s_nssai:
        - sst: 2
          sd: 00000a
          dnn:
          - factory.edge-1
          - factory.edge-2
        tai:
        - plmn_id:
            mcc: "001"
            mnc: "01"
          tac:
          - 1
          - 70000
        - plmn_id:
            mcc: "001"
            mnc: "02"
          tac:
          - 1
          - 70000
      session:
      - subnet: 10.64.1.0/24
        gateway: "10.64.1.1"
        dnn: factory.edge-1
      - subnet: fd00:64:1::/56
        gateway: fd00:64:1::1
        dnn: factory.edge-1
      - subnet: 10.64.2.0/24
        gateway: "10.64.2.1"
        dnn: factory.edge-2
      dns:
      - "8.8.8.8"
      mtu: 1400
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: smf-service
  name: smf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: smf-service
  name: smf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: smf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: d80822e9e9f9af72
      labels:
        app.kubernetes.io/name: smf
        slicefed.dev/function: smf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-smfd
        - -c
        - /etc/slicefed/smf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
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
          tcpSocket:
            port: 7777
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: smf-service
        name: files
---
apiVersion: v1
data:
  smf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    smf:
      sbi:
        server:
        - address: "10.1.0.7"
          port: 7777
        client:
          nrf:
          - uri: http://192.0.2.1:7777
      pfcp:
        server:
        - address: "10.4.0.7"
          port: 8805
        client:
          upf:
          - address: "10.4.0.101"
            dnn: factory.edge-1
          - address: "10.4.0.102"
            dnn: factory.edge-2
      gtpu:
        server:
        - address: "10.4.0.7"
          port: 2152
      metrics:
        server:
        - dev: eth0
          port: 9090
      info:
      - s_nssai:
        - sst: 2
          sd: 00000a
          dnn:
          - factory.edge-1
          - factory.edge-2
        tai:
        - plmn_id:
            mcc: "001"
            mnc: "01"
          tac:
          - 1
          - 70000
        - plmn_id:
            mcc: "001"
            mnc: "02"
          tac:
          - 1
          - 70000
      session:
      - subnet: 10.64.1.0/24
        gateway: "10.64.1.1"
        dnn: factory.edge-1
      - subnet: fd00:64:1::/56
        gateway: fd00:64:1::1
        dnn: factory.edge-1
      - subnet: 10.64.2.0/24
        gateway: "10.64.2.1"
        dnn: factory.edge-2
      dns:
      - "8.8.8.8"
      mtu: 1400
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: smf-multus
  name: smf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: smf
    slicefed.dev/function: smf-multus
  name: smf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: smf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"sbi\",\"ips\":[\"10.1.0.7/24\"],\"name\":\"sbi\",\"namespace\":\"networks\"},{\"interface\":\"n4\",\"ips\":[\"10.4.0.7/24\"],\"name\":\"n4\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: a74c84c5ec28351d
      labels:
        app.kubernetes.io/name: smf
        slicefed.dev/function: smf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-smfd
        - -c
        - /etc/slicefed/smf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: smf
        ports:
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1E61 00000000:0000 0A"
            - /proc/net/tcp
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
          name: files
      enableServiceLinks: false
      volumes:
      - configMap:
          name: smf-multus
        name: files
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: upf-service
  name: upf-service
spec:
  ports:
  - name: gtpu
    port: 2152
    protocol: UDP
  - name: pfcp
    port: 8805
    protocol: UDP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: upf-service
  type: ClusterIP
---
apiVersion: v1
data:
  upf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    upf:
      pfcp:
        server:
        - dev: eth0
          port: 8805
          advertise: "192.0.2.10"
      gtpu:
        server:
        - dev: eth0
          port: 2152
          advertise: "192.0.2.10"
      metrics:
        server:
        - dev: eth0
          port: 9090
      session:
      - subnet: 10.64.1.0/24
        gateway: "10.64.1.1"
        dnn: factory.edge-1
        dev: ogstun
      - subnet: fd00:64:1::/56
        gateway: fd00:64:1::1
        dnn: factory.edge-1
        dev: ogstun
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: upf-service
  name: upf-service
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: upf-service
  name: upf-service
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: upf-service
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        slicefed.dev/config: 9949477e6653d3e7
      labels:
        app.kubernetes.io/name: upf
        slicefed.dev/function: upf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-upfd
        - -c
        - /etc/slicefed/upf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: upf
        ports:
        - containerPort: 2152
          name: gtpu
          protocol: UDP
        - containerPort: 8805
          name: pfcp
          protocol: UDP
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 9090
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          privileged: true
          runAsUser: 0
        volumeMounts:
        - mountPath: /etc/slicefed
          name: files
      enableServiceLinks: false
      initContainers:
      - command:
        - sh
        - -ec
        - |
          device=$1 way=$2
          shift 2
          ip link show dev "$device" >/dev/null 2>&1 || ip tuntap add name "$device" mode tun
          ip link set dev "$device" up
          while [ $# -gt 0 ]; do
            case $1 in
            *:*)
              tables=ip6tables
              echo 0 >"/proc/sys/net/ipv6/conf/$device/disable_ipv6"
              [ "$way" = nat ] || echo 2 >/proc/sys/net/ipv6/conf/n6/accept_ra
              echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
              ;;
            *)
              tables=iptables
              echo 1 >/proc/sys/net/ipv4/ip_forward
              ;;
            esac
            ip address replace "$2" dev "$device"
            if [ "$way" = nat ]; then
              $tables -t nat -C POSTROUTING -s "$1" ! -o "$device" -j MASQUERADE 2>/dev/null ||
                $tables -t nat -A POSTROUTING -s "$1" ! -o "$device" -j MASQUERADE
            elif [ $tables = iptables ]; then
              ip route replace default via "$way" dev n6 table 6
              ip rule del from "$1" iif "$device" table 6 2>/dev/null || true
              ip rule add from "$1" iif "$device" table 6
            fi
            shift 2
          done
        - sh
        - ogstun
        - nat
        - 10.64.1.0/24
        - 10.64.1.1/24
        - fd00:64:1::/56
        - fd00:64:1::1/56
        image: gradiant/open5gs:2.7.7
        name: network
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          privileged: true
          runAsUser: 0
      volumes:
      - configMap:
          name: upf-service
        name: files
---
apiVersion: v1
data:
  upf.yaml: |
    global:
      max:
        ue: 2000
        peer: 128
      parameter:
        no_ipv6: true
    upf:
      pfcp:
        server:
        - address: "10.4.0.7"
          port: 8805
      gtpu:
        server:
        - address: "10.3.0.7"
          port: 2152
      metrics:
        server:
        - dev: eth0
          port: 9090
      session:
      - subnet: 10.64.1.0/24
        gateway: "10.64.1.1"
        dnn: factory.edge-1
        dev: ogstun
      - subnet: fd00:64:1::/56
        gateway: fd00:64:1::1
        dnn: factory.edge-1
        dev: ogstun
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: upf-multus
  name: upf-multus
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: upf
    slicefed.dev/function: upf-multus
  name: upf-multus
spec:
  replicas: 1
  selector:
    matchLabels:
      slicefed.dev/function: upf-multus
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: "[{\"interface\":\"n3\",\"ips\":[\"10.3.0.7/24\"],\"name\":\"n3\",\"namespace\":\"networks\"},{\"interface\":\"n4\",\"ips\":[\"10.4.0.7/24\"],\"name\":\"n4\",\"namespace\":\"networks\"},{\"interface\":\"n6\",\"ips\":[\"10.6.0.7/24\"],\"name\":\"n6\",\"namespace\":\"networks\"}]"
        slicefed.dev/config: cb9add6ecb28c798
      labels:
        app.kubernetes.io/name: upf
        slicefed.dev/function: upf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - open5gs-upfd
        - -c
        - /etc/slicefed/upf.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: gradiant/open5gs:2.7.7
        name: upf
        ports:
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 9090
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          privileged: true
          runAsUser: 0
        volumeMounts:
        - mountPath: /etc/slicefed
          name: files
      enableServiceLinks: false
      initContainers:
      - command:
        - sh
        - -ec
        - |
          device=$1 way=$2
          shift 2
          ip link show dev "$device" >/dev/null 2>&1 || ip tuntap add name "$device" mode tun
          ip link set dev "$device" up
          while [ $# -gt 0 ]; do
            case $1 in
            *:*)
              tables=ip6tables
              echo 0 >"/proc/sys/net/ipv6/conf/$device/disable_ipv6"
              [ "$way" = nat ] || echo 2 >/proc/sys/net/ipv6/conf/n6/accept_ra
              echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
              ;;
            *)
              tables=iptables
              echo 1 >/proc/sys/net/ipv4/ip_forward
              ;;
            esac
            ip address replace "$2" dev "$device"
            if [ "$way" = nat ]; then
              $tables -t nat -C POSTROUTING -s "$1" ! -o "$device" -j MASQUERADE 2>/dev/null ||
                $tables -t nat -A POSTROUTING -s "$1" ! -o "$device" -j MASQUERADE
            elif [ $tables = iptables ]; then
              ip route replace default via "$way" dev n6 table 6
              ip rule del from "$1" iif "$device" table 6 2>/dev/null || true
              ip rule add from "$1" iif "$device" table 6
            fi
            shift 2
          done
        - sh
        - ogstun
        - "10.6.0.1"
        - 10.64.1.0/24
        - 10.64.1.1/24
        - fd00:64:1::/56
        - fd00:64:1::1/56
        image: gradiant/open5gs:2.7.7
        name: network
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          privileged: true
          runAsUser: 0
      volumes:
      - configMap:
          name: upf-multus
        name: files
