# Three daemons that split the tables between them. Keep SHARDS equal to replicas.
apiVersion: v1
kind: ConfigMap
metadata:
  name: isomer
data:
  isomer.yaml: |
    defaults:
      to: [iceberg]
    tables:
      - s3://my-lake/warehouse/*
---
apiVersion: v1
kind: Service
metadata:
  name: isomer
spec:
  clusterIP: None
  selector: {app: isomer}
  ports:
    - {name: http, port: 8478}
---
# The Iceberg REST catalog, http://isomer-catalog:8478/iceberg. Any replica answers for any table.
# Clients need the token of the Secret `isomer`; without that Secret, every request is refused.
# For HTTPS, mount a PKCS #12 file, add --tls-keystore and ISOMER_TLS_PASSWORD, and give the probes `scheme: HTTPS`.
apiVersion: v1
kind: Service
metadata:
  name: isomer-catalog
spec:
  selector: {app: isomer}
  ports:
    - {name: http, port: 8478}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: isomer
spec:
  serviceName: isomer
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: isomer}
  template:
    metadata:
      labels: {app: isomer}
    spec:
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
      containers:
        - name: isomer
          image: isomer
          imagePullPolicy: IfNotPresent
          args:
            - daemon
            - --config=/etc/isomer/isomer.yaml
            - --shard=$(ORDINAL)/$(SHARDS)
            - --listen=0.0.0.0:8478
            - --log-format=json
          env:
            - name: SHARDS
              value: "3"
            # Kubernetes sets this label from version 1.28.
            - name: ORDINAL
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: ISOMER_TOKEN
              valueFrom:
                secretKeyRef: {name: isomer, key: token, optional: true}
          ports:
            - {name: http, containerPort: 8478}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1536Mi}
            limits: {memory: 1536Mi}
          securityContext:
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: config, mountPath: /etc/isomer, readOnly: true}
      volumes:
        - name: config
          configMap: {name: isomer}
