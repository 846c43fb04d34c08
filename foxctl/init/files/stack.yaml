# yaml-language-server: $schema=stack.schema.json
config:
  foxhunt:zone: $zone

  foxhunt:pools:
    platform: {nodeType: PRO2-XS, min: 1, max: 2}
    ci-compile: {nodeType: POP2-HC-32C-64G, min: 0, max: 1}
    ci-training-l40s: {nodeType: L40S-1-48G, min: 0, max: 1}

  foxhunt:nodeQuota: {L40S-1-48G: 1} # Scaleway's default, once your identity is verified.

  foxhunt:volumes:
    minio-data-new: {size: 50Gi}
    training-data-pvc: {size: 100Gi}
    cargo-target-cuda: {size: 50Gi, disposable: true}
    cargo-target-cuda-test: {size: 50Gi, disposable: true}

  # The workflows' images go here. Choose a name that nobody in the region has taken.
  foxhunt:registry: {enabled: true, name: foxhunt}

  foxhunt:workflows:
    git:
      url: ssh://git@git.example.org/team/project.git
      knownHosts: [] # The lines that ssh-keyscan prints for the git server.

  # A runner needs a token from GitLab: pulumi config set --secret mainRunnerToken
  foxhunt:runners:
    main: {enabled: false, gitlabUrl: "https://gitlab.example.org", managerPool: platform, pool: ci-compile}

  foxhunt:external:
    secrets:
      - {name: argo-git-ssh-key, keys: [ssh-privatekey]} # Or set the secret gitSshKey, and remove this line.
