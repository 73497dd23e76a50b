// fleetgen's own definitions. Every struct is closed unless it ends in "...".
fleetgen: {
	// #Fleet is what holds for the whole fleet. It is always read from today's
	// schema/, never from a release, and cannot depend on a tenant.
	#Fleet: {
		// Names the output's index. Fleets with different names can share one output.
		name!: #Label
		// The Kubernetes version of tenants that set none, such as "1.34".
		kubeVersion!: #KubeVersion
		// The version of the input format. Each release keeps its own.
		format: *1 | int & >=1
		// Whether a tenant is named after its file, or after its path under tenants/ joined by "-".
		names: *"file" | "path"
		// A folder of layers that several fleets share, such as "../customers". They come before those in tenants/.
		shared?: string & !=""
		// The output branch.
		branch: *"rendered" | string & !=""
		// Changes the level of a check, by its code.
		checks?: [string]: "error" | "warning" | "off"
		// Excuses findings.
		waive?: [...#Waiver]
		// More waivers, each under a label. Unlike a list, these can be spread over several files.
		namedWaivers?: [string]: #Waiver
		// Maps a setting's old path under config to its new one. A layer may then use either, on any release.
		renamedSettings?: [string]: string & !=""
		// Holds the layers of a folder under tenants/ to their own namespaces.
		teams?: [string]: #Team
		// Also writes the objects that make a sync tool deploy each tenant.
		sync?: {
			argocd?: #ArgoCD
			flux?:   #Flux
		}
	}

	// #Waiver excuses the findings that all of its globs match.
	#Waiver: {
		// The code of the finding.
		check!: string & !=""
		// Why this is acceptable, for whoever reads it next.
		reason!: string & !=""
		// The tenant's name.
		tenant?: string
		// The object's kind.
		kind?: string
		// The object's name.
		name?: string
		// The policy's name, for the checks "policy" and "unused-policy".
		policy?: string & !=""
	}

	// #Team is what the layers in one folder may do.
	#Team: {
		// The folder, relative to tenants/. It may be a git submodule.
		dir!: string & !=""
		// Globs of the namespaces that its tenants may deploy into.
		namespaces!: [...string & !=""]
		// Globs of the clusters that its tenants may be in. Any, when left out.
		clusters?: [...string & !=""]
		// The config paths that it may set, with all below them, such as "resources.limits". Any, when left out.
		config?: [...string & !=""]
		// Whether it may add patches and objects, and images where config is limited.
		patches: *false | bool
	}

	// #ArgoCD asks for an Application per tenant and an AppProject per team.
	#ArgoCD: {
		// The repository that holds the output branch.
		url!: string & !=""
		// The namespace where Argo CD looks for Applications.
		namespace!: #Label
		// The project of tenants that belong to no team.
		project: *"default" | string & !=""
		// Whether Argo CD deletes objects that have left the output.
		prune: *true | bool
	}

	// #Flux asks for a GitRepository per namespace and a Kustomization per tenant.
	#Flux: {
		// The repository that holds the output branch.
		url!: string & !=""
		// The Secret, in each tenant's namespace, with the credentials for url.
		secretRef?: string & !=""
		// The Secret, in each tenant's namespace, with the key that decrypts the tenant's secrets.
		decryptionSecret?: string & !=""
		// The service account, in each tenant's namespace, that Flux acts as.
		serviceAccount: *"deployer" | string & !=""
		// How often Flux looks for a new commit and for drift.
		interval: *"5m" | #Duration
		// Whether Flux deletes objects that have left the output.
		prune: *true | bool
		// Whether the service account and its binding are written to _cluster/, for the administrator.
		onboard: *false | bool
	}

	// #App is what one tenant runs. It may refer to config and tenant. Paths are
	// relative to schema/ and stay inside it.
	#App: {
		// Helm charts, by release name.
		helm?: [string]: #Helm
		// Kustomizations.
		kustomize?: [string]: {
			// A folder that "kustomize build" takes.
			dir!: string & !=""
		}
		// Kubernetes objects written in CUE. The key is only a label.
		objects?: [string]: {...}
		// Patches over the objects of all sources, in order.
		patches?: [...#Patch]
		// Replaces every container image of a name with a reference.
		images?: [string]: #Image
		// The tenant's output folder. Its name, when left out.
		path?: string
		// How a changed ConfigMap restarts pods: not at all, by a pod annotation, or by a content hash in its name.
		configRollout: *"none" | "checksum" | "hash"
		// The custom workloads that configRollout also applies to.
		configRolloutKinds?: [..."Rollout" | "DeploymentConfig"]
		// Names of objects that exist in the namespace without being rendered, by kind.
		external?: [string]: [...string]
	}

	// #Helm is one release of a chart.
	#Helm: {
		// A chart folder or .tgz.
		chart!: string & !=""
		// Values, or a list of them merged in order. They follow valueFiles.
		values?: {...} | [...{...}]
		// Values files, merged in order.
		valueFiles?: [...string & !=""]
		// .Release.Name. The key under app.helm, when left out.
		releaseName?: string & !=""
		// .Release.Namespace. The tenant's, when left out.
		namespace?: #Label
		// Whether hooks are rendered. Tests never are, and delete and rollback hooks only for "deployer: helm".
		hooks: *"keep" | "drop"
		// Whether the chart's crds/ folder is rendered.
		crds: *true | bool
		// Whether the chart sees an upgrade rather than an install.
		upgrade: *false | bool
	}

	// #Patch is a kustomize patch.
	#Patch: {
		// A strategic merge patch or a list of JSON 6902 operations, as data or as a string.
		patch!: string | {...} | [...{...}]
		// The objects to patch. A strategic merge patch can name its object itself.
		target?: {
			// The API group.
			group?: string
			// The API version.
			version?: string
			// The kind.
			kind?: string
			// The name, as a regular expression.
			name?: string
			// The namespace, as a regular expression.
			namespace?: string
			// A selector over labels, such as "app=shop".
			labelSelector?: string
			// A selector over annotations.
			annotationSelector?: string
		}
		// Whether the patch may match nothing.
		optional?: bool
	}

	// #Policy is a rule for rendered objects. It is read from today's schema/.
	#Policy: {
		// The rule is for the objects that this subsumes.
		match!: {...}
		// Those must be subsumed by this too, so a field named here must be present.
		require!: {...}
		// What to tell whoever breaks the rule.
		message?: string
		// The level of a breach. That of the check "policy", when left out.
		level?: "error" | "warning"
	}

	// #Layer is a file under tenants/: a tenant, a _defaults or a group.
	#Layer: {
		// Settings, checked against #Config.
		config?: {...}
		// The namespace to deploy into. The tenant's name, when left out.
		namespace?: #Label
		// The cluster to deploy into. The tenant's name, when left out.
		cluster?: #Cluster
		// Layers in tenants/_groups that come just before this one.
		groups?: [...string]
		// For --select and for the schema. They are not put on objects.
		tags?: [string]: string
		// The cluster's Kubernetes version. The fleet's, when left out.
		kubeVersion?: #KubeVersion
		// Further APIs that the cluster serves, as GROUP/VERSION or GROUP/VERSION/KIND.
		apiVersions?: [...string & !=""]
		// Who applies the tenant. When left out, each tool that fleet.sync names, or else kubectl.
		deployer?: "kubectl" | "helm" | "argocd" | "flux"
		// The release that the deployer "helm" upgrades. When left out, the releaseName of the only chart, or else fleet.name.
		helmRelease?: #HelmRelease
		// Leaves out the hook Jobs and Pods that run only on the other event. Not for the deployer "helm", which knows the event.
		hookEvent?: "install" | "upgrade"
		// The deployer's role. "admin" of its namespace, when left out.
		rights?: "edit" | "admin" | "cluster-admin"
		// Namespaced kinds that the deployer may not create.
		deniedKinds?: [...#Kind]
		// The Pod Security level that the namespace enforces. "privileged", when left out.
		podSecurity?: "privileged" | "baseline" | "restricted"
		// The wave in tenants/_waves.yaml whose release the tenant runs.
		wave?: string & !=""
		// Pins the tenant to a release, whatever its wave runs. "dev" is schema/ itself.
		release?: string & !=""
		// Patches, after the app's and those of earlier layers.
		patches?: [...#Patch]
		// Replaces every container image of a name, after the app's and the release's. A reference without a tag keeps the tag.
		images?: [string]: #Image
		// Replaces the start of every container image's full name, last of all. The longest match wins, and "*" is any host.
		mirrors?: [string]: #Image
		// Further Kubernetes objects. The key is only a label.
		objects?: [string]: {...}
		// Names of objects that exist in the namespace without being rendered, by kind.
		external?: [string]: [...string]
		// Text files, relative to this layer, that the schema reads as tenant.files.NAME.
		files?: [string]: string & !=""
		// Globs of files, relative to this layer, that each hold one Secret encrypted with SOPS. {tenant} is the tenant's name. They add to earlier layers'.
		secrets?: [...string & !=""]
		// JSON merge patches over the tenant's objects in _sync/, with {tenant}, {cluster} and {namespace} filled in. false leaves an object out.
		sync?: {
			// Argo CD's object for the tenant.
			Application?: false | {...}
			// Argo CD's object for the tenant's team.
			AppProject?: false | {...}
			// Flux's object for the tenant.
			Kustomization?: false | {...}
			// Flux's object for the tenant's namespace.
			GitRepository?: false | {...}
		}
		// What follows the rest of this layer on some releases only.
		when?: [...#When]
		// Stops rendering the tenant, and consents to removing its output.
		retired?: bool
		// The reason for a change freeze. The tenant's published files stay as they are.
		hold?: string & !=""
	}

	// #When is a part of a layer for a range of releases.
	#When: {
		// A range of semantic versions, such as ">=2.0.0". "dev" is newer than every release.
		release!: string & !=""
		// Settings, checked against that release's #Config.
		config?: {...}
		// Further patches.
		patches?: [...#Patch]
		// Further images.
		images?: [string]: #Image
		// Further objects.
		objects?: [string]: {...}
	}

	// #Tenant is what the schema sees as tenant: the layers' fields, resolved.
	#Tenant: {
		// Unique in the fleet.
		name: string
		// The folders between tenants/ and the tenant's file.
		dirs: [...string]
		namespace: string
		cluster:   string
		groups: [...string]
		tags: [string]: string
		kubeVersion: string
		apiVersions: [...string]
		rights: string
		// These three are absent unless a layer sets them.
		deployer?:    string
		helmRelease?: string
		hookEvent?:   string
		deniedKinds: [...string]
		podSecurity: string
		// "" for a tenant in no wave.
		wave: string
		// The release that the tenant runs, pinned or not.
		release: string
		patches: [...{...}]
		images: [string]: string
		// Absent if no layer sets one.
		mirrors?: [string]: string
		objects: [string]: {...}
		external: [string]: [...string]
		// The globs as written. Absent if no layer sets one.
		secrets?: [...string]
		// The merged patches as written. Absent if no layer sets one.
		sync?: [string]: false | {...}
		// The files' contents.
		files: [string]: string
		retired: bool
		// Absent unless the tenant is on hold.
		hold?: string
	}

	// #Waves is tenants/_waves.yaml.
	#Waves: {
		// In the order of a rollout.
		waves!: [...{
			// What tenants write as their wave.
			name!: #Label
			// The release that the wave runs.
			release!: string & !=""
			// How long the wave runs a release before a later wave may follow.
			soak?: #Duration
			// How many of its tenants may be pending when a later wave follows. 0, when left out.
			tolerate?: int & >=0
			// The release before this one, for rollback. Written by promote and rollback.
			previous?: string & !=""
			// When the wave took this release, in RFC 3339. Written by promote.
			since?: string
		}]
	}

	// #ImageRelease is the release.yaml of an image-only release.
	#ImageRelease: {
		// The release that it is otherwise the same as.
		base!: string & !=""
		// Replaces every container image of a name with a reference.
		images!: [string]: #Image
	}

	// #KeptImages is the fleetgen-images.yaml in a frozen release that replaces images.
	#KeptImages: {
		// Set in a copy of schema/ whose name is not a version. It counts as dev's version.
		version?: "dev"
		// Replaces every container image of a name with a reference.
		images!: [string]: #Image
	}

	// #Label is a DNS label: at most 63 lower-case letters, digits and inner hyphens.
	#Label: =~"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"

	// #Cluster is a name of at most 100 letters, digits, and inner dots, hyphens and underscores.
	#Cluster: =~"^[A-Za-z0-9]([-._A-Za-z0-9]{0,98}[A-Za-z0-9])?$"

	// #HelmRelease is a Helm release name: at most 53 lower-case letters, digits, and inner hyphens and dots.
	#HelmRelease: =~"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$" & =~"^.{1,53}$"

	// #KubeVersion is a Kubernetes version such as "1.34".
	#KubeVersion: =~"^v?1\\.[0-9]{1,3}(\\.[0-9]{1,4}([-+][-+.0-9A-Za-z]+)?)?$"

	// #Kind is a kind such as "Ingress" or "Certificate.cert-manager.io".
	#Kind: =~"^[A-Z][-A-Za-z0-9]*(\\.[-a-z0-9]+)*$"

	// #Duration is a duration such as "90m" or "24h".
	#Duration: =~"^([0-9]{1,5}(\\.[0-9]+)?(ms|s|m|h))+$"

	// #Image is an image reference such as "registry.example/shop:1.4.0".
	#Image: =~"^[^\\s]+$"
}
