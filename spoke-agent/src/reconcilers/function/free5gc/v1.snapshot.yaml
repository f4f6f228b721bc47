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
    port: 8000
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: nrf-service
  type: ClusterIP
---
apiVersion: v1
data:
  config.yaml: |
    info:
      version: '1.0.2'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: 'POD_IP'
        port: 8000
        oauth: false
      serviceNameList:
      - 'nnrf-nfm'
      - 'nnrf-disc'
      MongoDBName: 'free5gc'
      MongoDBUrl: 'mongodb://database:27017'
      DefaultPlmnId:
        mcc: '001'
        mnc: '01'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 3fe62d4513770d72
      labels:
        app.kubernetes.io/name: nrf
        slicefed.dev/function: nrf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/nrf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/nrf:v4.2.2
        name: nrf
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.0.2'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
        oauth: false
      serviceNameList:
      - 'nnrf-nfm'
      - 'nnrf-disc'
      MongoDBName: 'free5gc'
      MongoDBUrl: 'mongodb://database:27017'
      DefaultPlmnId:
        mcc: '001'
        mnc: '01'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 43e20911b7d5036a
      labels:
        app.kubernetes.io/name: nrf
        slicefed.dev/function: nrf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/nrf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/nrf:v4.2.2
        name: nrf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
    port: 8000
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: udr-service
  type: ClusterIP
---
apiVersion: v1
data:
  config.yaml: |
    info:
      version: '1.1.0'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: '0.0.0.0'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      dbConnectorType: 'mongodb'
      mongodb:
        name: 'free5gc'
        url: 'mongodb://database:27017'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 1d4fc884fa592f41
      labels:
        app.kubernetes.io/name: udr
        slicefed.dev/function: udr-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/udr
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/udr:v4.2.2
        name: udr
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.1.0'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      dbConnectorType: 'mongodb'
      mongodb:
        name: 'free5gc'
        url: 'mongodb://database:27017'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: aef953ddf08e3caf
      labels:
        app.kubernetes.io/name: udr
        slicefed.dev/function: udr-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/udr
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/udr:v4.2.2
        name: udr
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
    port: 8000
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: udm-service
  type: ClusterIP
---
apiVersion: v1
data:
  config.yaml: |
    info:
      version: '1.0.3'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: 'POD_IP'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nudm-ee'
      - 'nudm-pp'
      - 'nudm-sdm'
      - 'nudm-ueau'
      - 'nudm-uecm'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 359a61237612ff19
      labels:
        app.kubernetes.io/name: udm
        slicefed.dev/function: udm-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/udm
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/udm:v4.2.2
        name: udm
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.0.3'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nudm-ee'
      - 'nudm-pp'
      - 'nudm-sdm'
      - 'nudm-ueau'
      - 'nudm-uecm'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 40190c9890655d44
      labels:
        app.kubernetes.io/name: udm
        slicefed.dev/function: udm-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/udm
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/udm:v4.2.2
        name: udm
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
    port: 8000
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: ausf-service
  type: ClusterIP
---
apiVersion: v1
data:
  config.yaml: |
    info:
      version: '1.0.3'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: 'POD_IP'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nausf-auth'
      plmnSupportList:
      - mcc: '001'
        mnc: '01'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 59b0f3c78a7fa1a6
      labels:
        app.kubernetes.io/name: ausf
        slicefed.dev/function: ausf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/ausf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/ausf:v4.2.2
        name: ausf
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.0.3'
    configuration:
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nausf-auth'
      plmnSupportList:
      - mcc: '001'
        mnc: '01'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 9e3dd90631c7bf51
      labels:
        app.kubernetes.io/name: ausf
        slicefed.dev/function: ausf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/ausf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/ausf:v4.2.2
        name: ausf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
    app.kubernetes.io/name: pcf
    slicefed.dev/function: pcf-service
  name: pcf-service
spec:
  ports:
  - name: sbi
    port: 8000
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: pcf-service
  type: ClusterIP
---
apiVersion: v1
data:
  config.yaml: |
    info:
      version: '1.0.2'
    configuration:
      pcfName: 'pcf-service'
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: 'POD_IP'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceList:
      - serviceName: 'npcf-am-policy-control'
      - serviceName: 'npcf-smpolicycontrol'
        suppFeat: '3fff'
      - serviceName: 'npcf-policyauthorization'
        suppFeat: '3'
      mongodb:
        name: 'free5gc'
        url: 'mongodb://database:27017'
      timeFormat: '2006-01-02 15:04:05'
      defaultBdtRefId: 'bdt-'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: a3d3dae4043922e6
      labels:
        app.kubernetes.io/name: pcf
        slicefed.dev/function: pcf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/pcf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/pcf:v4.2.2
        name: pcf
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.0.2'
    configuration:
      pcfName: 'pcf-multus'
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceList:
      - serviceName: 'npcf-am-policy-control'
      - serviceName: 'npcf-smpolicycontrol'
        suppFeat: '3fff'
      - serviceName: 'npcf-policyauthorization'
        suppFeat: '3'
      mongodb:
        name: 'free5gc'
        url: 'mongodb://database:27017'
      timeFormat: '2006-01-02 15:04:05'
      defaultBdtRefId: 'bdt-'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 8dc18123731b5a43
      labels:
        app.kubernetes.io/name: pcf
        slicefed.dev/function: pcf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/pcf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/pcf:v4.2.2
        name: pcf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
    port: 8000
    protocol: TCP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: nssf-service
  type: ClusterIP
---
apiVersion: v1
data:
  config.yaml: |
    info:
      version: '1.0.2'
    configuration:
      nssfName: 'nssf-service'
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: '0.0.0.0'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nnssf-nssaiavailability'
      - 'nnssf-nsselection'
      supportedPlmnList:
      - mcc: '001'
        mnc: '01'
      supportedNssaiInPlmnList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        supportedSnssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
      nsiList:
      - snssai:
          sst: 1
        nsiInformationList:
        - nrfId: 'http://192.0.2.1:8000'
          nsiId: '1'
      - snssai:
          sst: 2
          sd: '000010'
        nsiInformationList:
        - nrfId: 'http://192.0.2.1:8000'
          nsiId: '2/000010'
      taList:
      - tai:
          plmnId:
            mcc: '001'
            mnc: '01'
          tac: '000010'
        accessType: '3GPP_ACCESS'
        supportedSnssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
      - tai:
          plmnId:
            mcc: '001'
            mnc: '01'
          tac: '011170'
        accessType: '3GPP_ACCESS'
        supportedSnssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 9e14d5d4b93bed53
      labels:
        app.kubernetes.io/name: nssf
        slicefed.dev/function: nssf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/nssf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/nssf:v4.2.2
        name: nssf
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.0.2'
    configuration:
      nssfName: 'nssf-multus'
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nnssf-nssaiavailability'
      - 'nnssf-nsselection'
      supportedPlmnList:
      - mcc: '001'
        mnc: '01'
      supportedNssaiInPlmnList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        supportedSnssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
      nsiList:
      - snssai:
          sst: 1
        nsiInformationList:
        - nrfId: 'http://192.0.2.1:8000'
          nsiId: '1'
      - snssai:
          sst: 2
          sd: '000010'
        nsiInformationList:
        - nrfId: 'http://192.0.2.1:8000'
          nsiId: '2/000010'
      taList:
      - tai:
          plmnId:
            mcc: '001'
            mnc: '01'
          tac: '000010'
        accessType: '3GPP_ACCESS'
        supportedSnssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
      - tai:
          plmnId:
            mcc: '001'
            mnc: '01'
          tac: '011170'
        accessType: '3GPP_ACCESS'
        supportedSnssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 4b4fe1771ac317cd
      labels:
        app.kubernetes.io/name: nssf
        slicefed.dev/function: nssf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/nssf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/nssf:v4.2.2
        name: nssf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
    port: 8000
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
  config.yaml: |
    info:
      version: '1.0.9'
    configuration:
      amfName: 'amf-service'
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: 'POD_IP'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'namf-comm'
      - 'namf-evts'
      - 'namf-loc'
      - 'namf-mt'
      ngapIpList:
      - '0.0.0.0'
      servedGuamiList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        amfId: '0100c0'
      supportTaiList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        tac: '000010'
      - plmnId:
          mcc: '001'
          mnc: '01'
        tac: '011170'
      plmnSupportList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        snssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
      supportDnnList:
      - 'factory.edge-1'
      - 'factory.edge-2'
      - 'internet'
      security:
        integrityOrder:
        - 'NIA2'
        - 'NIA1'
        cipheringOrder:
        - 'NEA2'
        - 'NEA1'
        - 'NEA0'
      networkName:
        full: 'slicefed'
      t3502Value: 720
      t3512Value: 3240
      non3gppDeregTimerValue: 3240
      t3513:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3522:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3550:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3555:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3560:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3565:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3570:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: a0c76da4ac4eb499
      labels:
        app.kubernetes.io/name: amf
        slicefed.dev/function: amf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/amf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/amf:v4.2.2
        name: amf
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        - containerPort: 38412
          name: ngap
          protocol: SCTP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.0.9'
    configuration:
      amfName: 'amf-multus'
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'namf-comm'
      - 'namf-evts'
      - 'namf-loc'
      - 'namf-mt'
      ngapIpList:
      - '10.2.0.7'
      servedGuamiList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        amfId: '0100c0'
      supportTaiList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        tac: '000010'
      - plmnId:
          mcc: '001'
          mnc: '01'
        tac: '011170'
      plmnSupportList:
      - plmnId:
          mcc: '001'
          mnc: '01'
        snssaiList:
        - sst: 1
        - sst: 2
          sd: '000010'
      supportDnnList:
      - 'factory.edge-1'
      - 'factory.edge-2'
      - 'internet'
      security:
        integrityOrder:
        - 'NIA2'
        - 'NIA1'
        cipheringOrder:
        - 'NEA2'
        - 'NEA1'
        - 'NEA0'
      networkName:
        full: 'slicefed'
      t3502Value: 720
      t3512Value: 3240
      non3gppDeregTimerValue: 3240
      t3513:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3522:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3550:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3555:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3560:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3565:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
      t3570:
        enable: true
        expireTime: '6s'
        maxRetryTimes: 4
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: c42bcd51e1debd55
      labels:
        app.kubernetes.io/name: amf
        slicefed.dev/function: amf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/amf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/amf:v4.2.2
        name: amf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
    port: 8000
    protocol: TCP
  - name: pfcp
    port: 8805
    protocol: UDP
  publishNotReadyAddresses: true
  selector:
    slicefed.dev/function: smf-service
  type: ClusterIP
---
apiVersion: v1
data:
  config.yaml: |
    info:
      version: '1.0.7'
    configuration:
      smfName: 'smf-service'
      sbi:
        scheme: 'http'
        registerIPv4: '192.0.2.10'
        bindingIPv4: 'POD_IP'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nsmf-event-exposure'
      - 'nsmf-pdusession'
      plmnList:
      - mcc: '001'
        mnc: '01'
      snssaiInfos:
      - sNssai:
          sst: 2
          sd: '000010'
        dnnInfos:
        - dnn: 'factory.edge-1'
          dns:
            ipv4: '8.8.8.8'
        - dnn: 'factory.edge-2'
          dns:
            ipv4: '8.8.8.8'
      pfcp:
        nodeID: '192.0.2.10'
        listenAddr: '0.0.0.0'
        externalAddr: '192.0.2.10'
        heartbeatInterval: '10s'
      userplaneInformation:
        upNodes:
          ran:
            type: 'AN'
          upf-factory.edge-1:
            type: 'UPF'
            nodeID: '10.4.0.101'
            addr: '10.4.0.101'
            sNssaiUpfInfos:
            - sNssai:
                sst: 2
                sd: '000010'
              dnnUpfInfoList:
              - dnn: 'factory.edge-1'
                pools:
                - cidr: '10.64.1.0/24'
            interfaces:
            - interfaceType: 'N3'
              endpoints:
              - '10.3.0.101'
              networkInstances:
              - 'factory.edge-1'
          upf-factory.edge-2:
            type: 'UPF'
            nodeID: '10.4.0.102'
            addr: '10.4.0.102'
            sNssaiUpfInfos:
            - sNssai:
                sst: 2
                sd: '000010'
              dnnUpfInfoList:
              - dnn: 'factory.edge-2'
                pools:
                - cidr: '10.64.2.0/24'
            interfaces:
            - interfaceType: 'N3'
              endpoints:
              - '10.3.0.102'
              networkInstances:
              - 'factory.edge-2'
        links:
        - A: 'ran'
          B: 'upf-factory.edge-1'
        - A: 'ran'
          B: 'upf-factory.edge-2'
      t3591:
        enable: true
        expireTime: '16s'
        maxRetryTimes: 4
      t3592:
        enable: true
        expireTime: '16s'
        maxRetryTimes: 4
    logger:
      enable: true
      level: 'info'
  uerouting.yaml: |
    info:
      version: '1.0.7'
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
        slicefed.dev/config: 0b5a4d7e81122d49
      labels:
        app.kubernetes.io/name: smf
        slicefed.dev/function: smf-service
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/smf
        - -c
        - /etc/slicefed/config.yaml
        - -u
        - /etc/slicefed/uerouting.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/smf:v4.2.2
        name: smf
        ports:
        - containerPort: 8000
          name: sbi
          protocol: TCP
        - containerPort: 8805
          name: pfcp
          protocol: UDP
        readinessProbe:
          tcpSocket:
            port: 8000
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
  config.yaml: |
    info:
      version: '1.0.7'
    configuration:
      smfName: 'smf-multus'
      sbi:
        scheme: 'http'
        registerIPv4: '10.1.0.7'
        bindingIPv4: '10.1.0.7'
        port: 8000
      nrfUri: 'http://192.0.2.1:8000'
      serviceNameList:
      - 'nsmf-event-exposure'
      - 'nsmf-pdusession'
      plmnList:
      - mcc: '001'
        mnc: '01'
      snssaiInfos:
      - sNssai:
          sst: 2
          sd: '000010'
        dnnInfos:
        - dnn: 'factory.edge-1'
          dns:
            ipv4: '8.8.8.8'
        - dnn: 'factory.edge-2'
          dns:
            ipv4: '8.8.8.8'
      pfcp:
        nodeID: '10.4.0.7'
        listenAddr: '10.4.0.7'
        externalAddr: '10.4.0.7'
        heartbeatInterval: '10s'
      userplaneInformation:
        upNodes:
          ran:
            type: 'AN'
          upf-factory.edge-1:
            type: 'UPF'
            nodeID: '10.4.0.101'
            addr: '10.4.0.101'
            sNssaiUpfInfos:
            - sNssai:
                sst: 2
                sd: '000010'
              dnnUpfInfoList:
              - dnn: 'factory.edge-1'
                pools:
                - cidr: '10.64.1.0/24'
            interfaces:
            - interfaceType: 'N3'
              endpoints:
              - '10.3.0.101'
              networkInstances:
              - 'factory.edge-1'
          upf-factory.edge-2:
            type: 'UPF'
            nodeID: '10.4.0.102'
            addr: '10.4.0.102'
            sNssaiUpfInfos:
            - sNssai:
                sst: 2
                sd: '000010'
              dnnUpfInfoList:
              - dnn: 'factory.edge-2'
                pools:
                - cidr: '10.64.2.0/24'
            interfaces:
            - interfaceType: 'N3'
              endpoints:
              - '10.3.0.102'
              networkInstances:
              - 'factory.edge-2'
        links:
        - A: 'ran'
          B: 'upf-factory.edge-1'
        - A: 'ran'
          B: 'upf-factory.edge-2'
      t3591:
        enable: true
        expireTime: '16s'
        maxRetryTimes: 4
      t3592:
        enable: true
        expireTime: '16s'
        maxRetryTimes: 4
    logger:
      enable: true
      level: 'info'
  uerouting.yaml: |
    info:
      version: '1.0.7'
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
        slicefed.dev/config: feb35cd13cec0ca9
      labels:
        app.kubernetes.io/name: smf
        slicefed.dev/function: smf-multus
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /free5gc/smf
        - -c
        - /etc/slicefed/config.yaml
        - -u
        - /etc/slicefed/uerouting.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/smf:v4.2.2
        name: smf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -q
            - ":1F40 00000000:0000 0A"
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
  config.yaml: |
    version: '1.0.3'
    pfcp:
      addr: '0.0.0.0'
      nodeID: '192.0.2.10'
      retransTimeout: '1s'
      maxRetrans: 3
    gtpu:
      forwarder: 'gtp5g'
      ifList:
      - addr: '0.0.0.0'
        type: 'N3'
    dnnList:
    - dnn: 'factory.edge-1'
      cidr: '10.64.1.0/24'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: 7885fc033515c4ec
      labels:
        app.kubernetes.io/name: upf
        slicefed.dev/function: upf-service
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: slicefed.dev/gtp5g
                operator: Exists
      automountServiceAccountToken: false
      containers:
      - command:
        - sh
        - -ec
        - ip link delete upfgtp 2>/dev/null || true; exec "$@"
        - sh
        - /free5gc/upf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/upf:v4.2.2
        name: upf
        ports:
        - containerPort: 2152
          name: gtpu
          protocol: UDP
        - containerPort: 8805
          name: pfcp
          protocol: UDP
        readinessProbe:
          exec:
            command:
            - grep
            - -qs
            - ":2265 "
            - /proc/net/udp
            - /proc/net/udp6
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          capabilities:
            add:
            - NET_ADMIN
          runAsUser: 0
        volumeMounts:
        - mountPath: /etc/slicefed
          name: files
      enableServiceLinks: false
      initContainers:
      - command:
        - sh
        - -ec
        - |-
          rule() { iptables -C "$@" 2>/dev/null || iptables -A "$@"; }
          echo 1 >/proc/sys/net/ipv4/ip_forward
          rule INPUT -i upfgtp -j DROP
          gateway=$1
          shift
          [ "$gateway" = nat ] || ip route replace default via "$gateway" dev n6 table 100
          for pool; do
            if [ "$gateway" = nat ]; then
              rule POSTROUTING -t nat -s "$pool" -o eth0 -j MASQUERADE
            else
              ip rule del from "$pool" table 100 2>/dev/null || true
              ip rule add from "$pool" table 100
            fi
          done
        - sh
        - nat
        - 10.64.1.0/24
        image: free5gc/upf:v4.2.2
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
  config.yaml: |
    version: '1.0.3'
    pfcp:
      addr: '10.4.0.7'
      nodeID: '10.4.0.7'
      retransTimeout: '1s'
      maxRetrans: 3
    gtpu:
      forwarder: 'gtp5g'
      ifList:
      - addr: '10.3.0.7'
        type: 'N3'
    dnnList:
    - dnn: 'factory.edge-1'
      cidr: '10.64.1.0/24'
    logger:
      enable: true
      level: 'info'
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
        slicefed.dev/config: e0001c6e98bd14d5
      labels:
        app.kubernetes.io/name: upf
        slicefed.dev/function: upf-multus
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: slicefed.dev/gtp5g
                operator: Exists
      automountServiceAccountToken: false
      containers:
      - command:
        - sh
        - -ec
        - ip link delete upfgtp 2>/dev/null || true; exec "$@"
        - sh
        - /free5gc/upf
        - -c
        - /etc/slicefed/config.yaml
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: free5gc/upf:v4.2.2
        name: upf
        ports: []
        readinessProbe:
          exec:
            command:
            - grep
            - -qs
            - ":2265 "
            - /proc/net/udp
            - /proc/net/udp6
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          capabilities:
            add:
            - NET_ADMIN
          runAsUser: 0
        volumeMounts:
        - mountPath: /etc/slicefed
          name: files
      enableServiceLinks: false
      initContainers:
      - command:
        - sh
        - -ec
        - |-
          rule() { iptables -C "$@" 2>/dev/null || iptables -A "$@"; }
          echo 1 >/proc/sys/net/ipv4/ip_forward
          rule INPUT -i upfgtp -j DROP
          gateway=$1
          shift
          [ "$gateway" = nat ] || ip route replace default via "$gateway" dev n6 table 100
          for pool; do
            if [ "$gateway" = nat ]; then
              rule POSTROUTING -t nat -s "$pool" -o eth0 -j MASQUERADE
            else
              ip rule del from "$pool" table 100 2>/dev/null || true
              ip rule add from "$pool" table 100
            fi
          done
        - sh
        - "10.6.0.1"
        - 10.64.1.0/24
        image: free5gc/upf:v4.2.2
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
