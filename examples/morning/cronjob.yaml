# Runs morning.sh each day, through the trainer of a Helm release named solvent. The claim `plans`
# holds the folder that the script works in.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: morning
spec:
  schedule: "0 6 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A refused sample stays refused, however often it is tried.
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: morning
              image: registry.example.com/team/solvent-trainer:0.1.0
              command: [sh, /opt/solvent/share/solvent/examples/morning/morning.sh]
              workingDir: /plans
              env:
                - {name: SOLVENT_TRAINER, value: "solvent-trainer:50051"}
                - {name: SOLVENT_TOKEN_FILE, value: /etc/solvent/token/token}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: plans, mountPath: /plans}
                - {name: token, mountPath: /etc/solvent/token, readOnly: true}
          volumes:
            - name: plans
              persistentVolumeClaim: {claimName: plans}
            - name: token
              secret: {secretName: solvent-token}
