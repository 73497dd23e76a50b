package ledger

fleet: {
	name:        "ledger"
	kubeVersion: "1.34"
	shared:      "../customers"
	teams: {
		payments: {dir: "payments", namespaces: ["payments-*"], config: ["replicas"]}
		search: {dir: "search", namespaces: ["search-*"], config: ["replicas"]}
	}
	sync: {
		argocd: {url: "https://git.example.com/platform/apps.git", namespace: "argocd"}
		flux: {url: "https://git.example.com/platform/apps.git", secretRef: "git", onboard: true}
	}
}
