# Waybill on Kubernetes. Push the image that the Dockerfile builds, name it below, and create the Secret:
#   waybill, with the keys SHOP_TOKEN, PROMETHEUS_TOKEN, OPERATOR_TOKEN, SPRING_RABBITMQ_PASSWORD and
#   SPRING_DATA_REDIS_PASSWORD
apiVersion: v1
kind: ConfigMap
metadata:
  name: waybill
data:
  application.yml: |
    spring:
      rabbitmq: {host: rabbitmq, username: waybill}
      data.redis: {host: redis}
    waybill:
      security:
        tokens:
          - {name: shop, token: "${SHOP_TOKEN}", role: publisher}
          - {name: prometheus, token: "${PROMETHEUS_TOKEN}", role: viewer}
          - {name: on-call, token: "${OPERATOR_TOKEN}", role: operator}
      queues:
        - name: billing
          bindings: [{exchange: waybill, routing-key: "invoice.#"}]
          webhook: {url: "http://billing/invoices"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: waybill
spec:
  replicas: 2
  selector:
    matchLabels: {app: waybill}
  template:
    metadata:
      labels: {app: waybill}
    spec:
      # The pause below, and the 45 s that a shutdown can take.
      terminationGracePeriodSeconds: 55
      containers:
        - name: waybill
          image: waybill:0.2.0
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=50 -XX:+ExitOnOutOfMemoryError"}
          envFrom:
            - secretRef: {name: waybill}
          volumeMounts:
            - {name: settings, mountPath: /app/config}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 3
          lifecycle:
            preStop:
              # Until the Service has stopped sending requests here.
              exec: {command: [sleep, "5"]}
      volumes:
        - name: settings
          configMap: {name: waybill}
---
apiVersion: v1
kind: Service
metadata:
  name: waybill
spec:
  selector: {app: waybill}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# For the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: waybill
spec:
  jobLabel: app
  selector:
    matchLabels: {app: waybill}
  podMetricsEndpoints:
    - port: http
      path: /actuator/prometheus
      authorization:
        credentials: {name: waybill, key: PROMETHEUS_TOKEN}
