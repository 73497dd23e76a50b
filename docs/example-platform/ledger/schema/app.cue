package ledger

#Config: {
	// The number of pods.
	replicas: *1 | int & >=1
}

app: {
	path: "\(tenant.cluster)/\(tenant.namespace)/ledger"

	objects: deployment: {
		apiVersion: "apps/v1"
		kind:       "Deployment"
		metadata: name: "ledger"
		spec: {
			replicas: config.replicas
			selector: matchLabels: app: "ledger"
			template: metadata: labels: app: "ledger"
			template: spec: containers: [{name: "ledger", image: "registry.example/ledger:1.0.0"}]
		}
	}
	objects: service: {
		apiVersion: "v1"
		kind:       "Service"
		metadata: name: "ledger"
		spec: {
			selector: app: "ledger"
			ports: [{port: 80, targetPort: 8080}]
		}
	}
}
