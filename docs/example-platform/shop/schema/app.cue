package shop

#Config: {
	// The number of pods.
	replicas: *1 | int & >=1
}

app: {
	path: "\(tenant.cluster)/\(tenant.namespace)/shop"

	objects: deployment: {
		apiVersion: "apps/v1"
		kind:       "Deployment"
		metadata: name: "shop"
		spec: {
			replicas: config.replicas
			selector: matchLabels: app: "shop"
			template: metadata: labels: app: "shop"
			template: spec: containers: [{name: "shop", image: "registry.example/shop:1.0.0"}]
		}
	}
	objects: service: {
		apiVersion: "v1"
		kind:       "Service"
		metadata: name: "shop"
		spec: {
			selector: app: "shop"
			ports: [{port: 80, targetPort: 8080}]
		}
	}
}
