package manifest

import "strings"

// The annotations with which an object asks Helm, Argo CD and Flux to keep it.
const (
	ResourcePolicy  = "helm.sh/resource-policy"
	ArgoSyncOptions = "argocd.argoproj.io/sync-options"
	FluxPrune       = "kustomize.toolkit.fluxcd.io/prune"
)

// Contents says what is lost with an object of this kind, such as "its data", or returns "".
func (id ID) Contents() string {
	switch id.Group + "/" + id.Kind {
	case "/PersistentVolumeClaim", "/PersistentVolume":
		return "its data"
	case "/Namespace":
		return "everything in it"
	case "apiextensions.k8s.io/CustomResourceDefinition":
		return "every object of its kind"
	}
	return ""
}

// IsVolume reports whether the object is a PersistentVolume or a claim for one.
func (id ID) IsVolume() bool {
	return id.Group == "" && (id.Kind == "PersistentVolumeClaim" || id.Kind == "PersistentVolume")
}

// IsMarkedToKeep reads the ResourcePolicy annotation as loosely as Helm does.
func (o Object) IsMarkedToKeep() bool {
	return strings.EqualFold(strings.TrimSpace(o.Annotation(ResourcePolicy)), "keep")
}

// HasClaimTemplates reports whether a workload makes a claim for each of its pods.
func (o Object) HasClaimTemplates() bool {
	return len(Items(o.Data, "spec", "volumeClaimTemplates")) > 0
}

// IsKeptByArgoCD reports whether the object tells Argo CD not to prune it.
func (o Object) IsKeptByArgoCD() bool {
	return strings.Contains(o.Annotation(ArgoSyncOptions), "Prune=false")
}
