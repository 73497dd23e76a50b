package live

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/transform"
)

// The marks that deployers leave on the objects that they have applied.
const (
	helmReleaseName      = "meta.helm.sh/release-name"
	helmReleaseNamespace = "meta.helm.sh/release-namespace"
	applySetMember       = "applyset.kubernetes.io/part-of"
	argoTrackingID       = "argocd.argoproj.io/tracking-id"
	fluxName             = "kustomize.toolkit.fluxcd.io/name"
)

// HelmReleaseOf returns the Helm release that has applied a live object, if one has.
func HelmReleaseOf(o manifest.Object) (namespace, name string) {
	return o.Annotation(helmReleaseNamespace), o.Annotation(helmReleaseName)
}

// ApplySet names the Secret in which the deploy script has kubectl track the tenant's objects.
func (t Target) ApplySet() string { return "fleetgen-" + t.Fleet + "." + t.Tenant }

// ApplySetSelector selects the members of that set.
func (t Target) ApplySetSelector() string { return applySetMember + "=" + t.applySetID() }

// applySetID is the label of the set's members, as the ApplySet specification defines it.
func (t Target) applySetID() string {
	sum := sha256.Sum256([]byte(t.ApplySet() + "." + t.Namespace + ".Secret."))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}

// Deployed reports whether a live object has the mark of this tenant's deployer.
func (t Target) Deployed(o manifest.Object) bool {
	label := func(key string) string { return manifest.String(o.Data, "metadata", "labels", key) }
	if namespace, name := HelmReleaseOf(o); name != "" && name == t.HelmRelease && namespace == t.Namespace {
		return true
	}
	// Controllers copy labels and annotations, so Argo CD's mark also names its object.
	application, object, _ := strings.Cut(o.Annotation(argoTrackingID), ":")
	sync := t.syncName("Application")
	byArgo := (application == sync || strings.HasSuffix(application, "_"+sync)) &&
		strings.HasPrefix(object, o.Group()+"/"+o.Kind()+":") && strings.HasSuffix(object, "/"+o.Name())
	return byArgo || label(applySetMember) == t.applySetID() || label(fluxName) == t.syncName("Kustomization")
}

// syncName is that of the tenant's object of a kind in _sync/, or else the one that it would have.
func (t Target) syncName(kind string) string {
	for _, id := range t.SyncedBy {
		if id.Kind == kind {
			return id.Name
		}
	}
	return transform.Shortened(t.Fleet+"-"+t.Tenant, validation.LabelValueMaxLength)
}

// IsKept reports whether a live object tells its deployer never to delete it.
func (t Target) IsKept(o manifest.Object) bool {
	if t.HelmRelease != "" {
		return o.Annotation(manifest.ResourcePolicy) == "keep"
	}
	return o.Annotation(manifest.FluxPrune) == "disabled" || manifest.String(o.Data, "metadata", "labels", manifest.FluxPrune) == "disabled" ||
		o.IsKeptByArgoCD()
}
