# Three servers on a PostgreSQL that you provide. docs/operations.md has the steps.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cardhall
  labels: &labels
    app.kubernetes.io/name: cardhall
spec:
  replicas: 3
  selector:
    matchLabels: *labels
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      # Or the Service below would set CARDHALL_PORT to a URL, and that stands for --port.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: cardhall
          image: cardhall:0.3.0 # Built from the Dockerfile, and pushed to your registry.
          env:
            - name: CARDHALL_DB
              valueFrom:
                secretKeyRef: {name: cardhall, key: database-url}
            - {name: CARDHALL_KEEP_MATCHES, value: ""} # Such as 30d. Empty is for ever.
            # Otherwise it starts a worker process for each of the node's cores.
            - {name: PYTHON_CPU_COUNT, value: "2"}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          # Not the health service, which also fails with the database. No restart would mend that.
          livenessProbe:
            httpGet: {path: /metrics, port: 8080}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5} # Until new calls have stopped coming here.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: cardhall
spec:
  selector:
    app.kubernetes.io/name: cardhall
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 8080, targetPort: http, appProtocol: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cardhall
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # Or a database outage would block every drain.
  selector:
    matchLabels:
      app.kubernetes.io/name: cardhall
