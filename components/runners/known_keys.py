"""The keys that chart 0.92.0 and GitLab Runner 19.3 read. Both skip any other key without a word.

Each entry is a table and its keys. What lies inside a table that has no entry is not judged.
"""

from itertools import product

_CHART = {
    "": """
        affinity automountServiceAccountToken certsSecretName checkInterval concurrent configMapLabels configMaps
        connectionMaxAge deploymentAnnotations deploymentInitContainers deploymentLabels deploymentLifecycle envVars
        extraContainers extraEnv extraEnvFrom extraEnvFromRefs extraObjects fullnameOverride gitlabUrl hostAliases
        hostname hpa image imagePullPolicy imagePullSecrets livenessProbe logFormat logLevel metrics nameOverride
        namespace nodeSelector podAnnotations podDisruptionBudget podLabels podSecurityContext preEntrypointScript
        priorityClassName probeTimeoutSeconds rbac readinessProbe replicas resources revisionHistoryLimit
        runnerRegistrationToken runnerToken runners runtimeClassName schedulerName secrets securityContext sentryDsn
        service serviceAccount sessionServer shutdown_timeout startupProbe strategy terminationGracePeriodSeconds
        tolerations topologySpreadConstraints unregisterRunners useTini volumeMounts volumes
    """,
    "image": "image registry tag",
    "metrics": "enabled podMonitor port portName serviceMonitor",
    "rbac": """
        clusterWideAccess create generatedServiceAccountName imagePullSecrets podSecurityPolicy rules
        serviceAccountAnnotations serviceAccountName
    """,
    "runners": """
        cache config configOverride configPath executor jobNamespace locked maximumTimeout name protected
        runUntagged secret tags
    """,
    "serviceAccount": "annotations create imagePullSecrets name",
    "runners.cache": "disableGlobalCredentialsExport secretName",
}

_TOML = {
    "": "runners",
    "runners": """
        artifact autoscaler builds_dir cache cache_dir clean_git_config clone_url custom custom_build_dir
        debug_trace_disabled docker environment executor experimental feature_flags get_sources_timeout id instance
        job_status_final_update_retry_limit kubernetes labels limit machine monitoring name output_limit parallels
        post_build_script post_get_sources_script pre_build_script pre_get_sources_script prepare_timeout proxy_exec
        referees request_concurrency safe_directory_checkout shell slot_cgroup_template ssh step_runner_image
        strict_check_interval tls-ca-file tls-cert-file tls-key-file token token_expires_at token_obtained_at
        unhealthy_interval unhealthy_requests_limit url use_slot_cgroups virtualbox
    """,
    "runners.cache": "MaxUploadedArchiveSize Path Shared Type azure gcs s3",
    "runners.cache.s3": """
        Accelerate AccessKey AssumeRoleMaxConcurrency AuthenticationType BucketLocation BucketName
        DisableAssumeRoleCredentialsCaching DualStack Insecure PathStyle RoleARN SecretKey ServerAddress
        ServerSideEncryption ServerSideEncryptionKeyID SessionToken UploadRoleARN
    """,
    "runners.kubernetes": """
        affinity allow_privilege_escalation allowed_groups allowed_images allowed_pull_policies allowed_services
        allowed_users automount_service_account_token autoscaler bearer_token bearer_token_overwrite_allowed
        build_container_security_context ca_file cap_add cap_drop cert_file cleanup_grace_period_seconds
        cleanup_resources_timeout container_lifecycle context dns_config dns_policy
        helper_container_security_context helper_image helper_image_autoset_arch_and_os helper_image_flavor host
        host_aliases image image_pull_secrets init_permissions_container_security_context key_file logs_base_dir
        namespace namespace_overwrite_allowed namespace_per_job node_selector node_selector_overwrite_allowed
        node_tolerations node_tolerations_overwrite_allowed pod_annotations pod_annotations_overwrite_allowed
        pod_disruption_budget pod_labels pod_labels_overwrite_allowed pod_security_context pod_spec
        pod_termination_grace_period_seconds poll_interval poll_timeout print_pod_warning_events priority_class_name
        privileged pull_policy resource_availability_check_max_attempts retry_backoff_max retry_limit retry_limits
        runtime_class_name scheduler_name scripts_base_dir service_account service_account_overwrite_allowed
        service_container_security_context services use_service_account_image_pull_secrets volumes
    """,
    "runners.kubernetes.pod_spec": "name patch patch_path patch_type",
    "runners.kubernetes.services": "alias command entrypoint environment name",
    "runners.kubernetes.volumes": "config_map csi empty_dir host_path nfs pvc secret",
    "runners.kubernetes.volumes.pvc": "mount_path mount_propagation name read_only sub_path",
    "runners.kubernetes.volumes.secret": "items mount_path name read_only sub_path",
    "runners.kubernetes.volumes.config_map": "items mount_path name read_only sub_path",
    "runners.kubernetes.volumes.empty_dir": "medium mount_path mount_propagation name size_limit sub_path",
    "runners.kubernetes.volumes.host_path": "host_path mount_path mount_propagation name read_only sub_path",
    "runners.kubernetes.pod_security_context": """
        app_armor_profile fs_group run_as_group run_as_non_root run_as_user seccomp_profile selinux_type
        supplemental_groups
    """,
    "runners.kubernetes.affinity": "node_affinity pod_affinity pod_anti_affinity",
    "runners.kubernetes.affinity.node_affinity": """
        preferred_during_scheduling_ignored_during_execution required_during_scheduling_ignored_during_execution
    """,
    "runners.kubernetes.affinity.pod_affinity": """
        preferred_during_scheduling_ignored_during_execution required_during_scheduling_ignored_during_execution
    """,
    "runners.kubernetes.affinity.pod_anti_affinity": """
        preferred_during_scheduling_ignored_during_execution required_during_scheduling_ignored_during_execution
    """,
}

QUANTITY_KEYS = {
    f"{container}{resource}_{bound}{ceiling}"
    for container, resource, bound, ceiling in product(
        ["", "helper_", "service_", "pod_"],
        ["cpu", "memory", "ephemeral_storage"],
        ["request", "limit"],
        ["", "_overwrite_max_allowed"],
    )
    if (container, resource) != ("pod_", "ephemeral_storage")
}
_REQUIRED = "runners.kubernetes.affinity.node_affinity.required_during_scheduling_ignored_during_execution"

CHART_KEYS = {table: set(keys.split()) for table, keys in _CHART.items()}
TOML_KEYS = {table: set(keys.split()) for table, keys in _TOML.items()} | {
    _REQUIRED: {"node_selector_terms"},
    f"{_REQUIRED}.node_selector_terms": {"match_expressions", "match_fields"},
    f"{_REQUIRED}.node_selector_terms.match_expressions": {"key", "operator", "values"},
}
TOML_KEYS["runners.kubernetes"] |= QUANTITY_KEYS

SET_IN_GITLAB = ("locked", "protected", "runUntagged", "tags")
"""Keys under `runners` that only the old registration tokens honour."""
