package live

import (
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

func TestDeployedFollowsARenamedSyncObject(t *testing.T) {
	target := Target{Fleet: "shop", Tenant: "acme", SyncedBy: []manifest.ID{
		{Kind: "AppProject", Name: "pay"}, {Kind: "Application", Name: "web"}, {Kind: "Kustomization", Name: "site"},
	}}
	for _, mark := range []struct {
		where, key, value string
		want              bool
	}{
		{"annotations", argoTrackingID, "web:/ConfigMap:acme/settings", true},
		{"annotations", argoTrackingID, "pay-live_web:/ConfigMap:acme/settings", true},
		{"annotations", argoTrackingID, "shop-acme:/ConfigMap:acme/settings", false},
		{"labels", fluxName, "site", true},
		{"labels", fluxName, "shop-acme", false},
	} {
		o := manifest.Object{Data: manifest.Map{"apiVersion": "v1", "kind": "ConfigMap", "metadata": manifest.Map{"name": "settings"}}}
		if got := target.Deployed(o.With(mark.value, "metadata", mark.where, mark.key)); got != mark.want {
			t.Errorf("an object marked %s counts as deployed: %v", mark.value, got)
		}
	}
}
