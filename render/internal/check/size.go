package check

import (
	"encoding/json"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const (
	// Client-side apply stores the whole object as JSON in an annotation, and an
	// object's annotations together may take this much.
	lastApplied     = "kubectl.kubernetes.io/last-applied-configuration"
	annotationLimit = 256 << 10
	// etcd's default limit on a request.
	storageLimit = 1536 << 10
)

const clientSideLimit diag.Reason = "too large for client-side apply"

// tooLargeFor leaves out the limit of client-side apply for a deployer that does not use it.
func tooLargeFor(t Tenant, o manifest.Object) diag.List {
	findings := tooLarge(o, t.Server.Cache)
	if t.NoClientSideApply && len(findings) > 0 && findings[0].Reason == clientSideLimit {
		findings[0].Severity = diag.Off
	}
	return findings
}

// TooLarge warns of an object that the server accepts, but that cannot be applied or stored.
func TooLarge(o manifest.Object) diag.List { return tooLarge(o, nil) }

func tooLarge(o manifest.Object, cache *kube.Cache) diag.List {
	annotations := manifest.Fields(o.Data, "metadata", "annotations")
	var stored int
	if spec := manifest.Fields(o.Data, "spec"); cache != nil && spec != nil && o.IsCRD() {
		stored = jsonSize(manifest.Set(o.Data, "", "spec")) - len(`""`) + cache.SpecSize(spec, jsonSize)
	} else {
		stored = jsonSize(o.Data)
	}
	if annotations == nil { // apply adds them
		stored += len(`,"annotations":{}`)
	}
	size := len(lastApplied) + stored + len("\n")
	for key := range annotations {
		size += len(key) + len(o.Annotation(key))
	}
	var d diag.Diagnostic
	switch {
	case stored > storageLimit && o.Kind() != "ConfigMap" && o.Kind() != "Secret": // these are stored unescaped
		d = o.Diagnose(diag.TooLarge, nil, "%s is over 1.5 MiB, more than a default etcd stores", o.ID()).
			WithHint("split it, or move the bulk into an image or a volume")
	case size > annotationLimit:
		d = o.Diagnose(diag.TooLarge, nil, "%s is over 256 KiB, too large for client-side apply", o.ID()).
			WithHint("apply with kubectl apply --server-side (in Argo CD, ServerSideApply=true), or split it")
		d.Reason = clientSideLimit
	default:
		return nil
	}
	return diag.List{d}
}

func jsonSize(value any) int {
	text, _ := json.Marshal(value) // it was read from JSON
	return len(text)
}
