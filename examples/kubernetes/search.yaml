# Runs "ogive search" as an indexed Job. This file has not been run on a cluster.
#
# It needs a ReadWriteMany volume claim named ogive, which holds data.csv and the Linux binary, ogive.
#
#   kubectl apply -f search.yaml
#   kubectl wait --for=condition=complete --timeout=24h job/ogive-shards
#   kubectl patch job/ogive-finish --type=merge -p '{"spec":{"suspend":false}}'
#   kubectl wait --for=condition=complete --timeout=24h job/ogive-finish
#   kubectl logs job/ogive-finish
#
# The shards get through at least one round of the search. To share out later rounds too, run them again before the last
# Job: kubectl delete job/ogive-shards, and repeat the first two commands. The two Jobs must give the same settings.
apiVersion: batch/v1
kind: Job
metadata:
  name: ogive-shards
spec:
  completionMode: Indexed
  completions: 8 # the N of --shard
  parallelism: 8
  template:
    spec:
      restartPolicy: Never # a pod that replaces a failed one resumes its work
      containers:
        - name: ogive
          image: debian:stable-slim
          workingDir: /data
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          command: [/data/ogive, search, data.csv, --target=y, --candidates=20000, --dir=run]
          args: ["--shard=$(INDEX)/8"]
          resources:
            limits: {cpu: "2", memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: ogive}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ogive-finish
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: ogive
          image: debian:stable-slim
          workingDir: /data
          command: [/data/ogive, search, data.csv, --target=y, --candidates=20000, --dir=run]
          args: [--output=report.html]
          resources:
            limits: {cpu: "2", memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: ogive}
