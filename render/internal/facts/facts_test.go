package facts

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

var acme = Tenant{Fleet: "web", Name: "acme", Namespace: "shop"}

func setOf(texts ...string) *Set {
	return Parse([]File{{Path: "facts.yaml", Text: []byte(strings.Join(texts, "\n---\n"))}})
}

func stored(t *testing.T, p Probe) string {
	t.Helper()
	o, err := p.Object()
	if err != nil {
		t.Fatal(err)
	}
	return string(o.YAML())
}

func TestAProbeIsReadAsItWasWritten(t *testing.T) {
	want := Probe{
		Namespace: "shop", Fleet: "web", Tenant: "acme", KubeVersion: "v1.34.2", APIs: map[string][]string{"v1": {"Pod"}},
		Rights:      &Rights{Namespace: []rbacv1.PolicyRule{{Verbs: []string{"*"}}}, Incomplete: true},
		CustomKinds: []CustomKind{{Group: "example.com", Kind: "Widget", Schemas: map[string]json.RawMessage{"v1": []byte(`{"type":"object"}`)}}},
		Secrets:     map[string][]string{"db": {"no", "1"}},
	}
	other := want
	other.Tenant = "globex"
	set := setOf(stored(t, want), stored(t, other))
	if f := Of(acme, nil, set); f.Findings != nil || !reflect.DeepEqual(f.probe.Probe, want) {
		t.Errorf("got %+v and the findings %v", f.probe, f.Findings)
	}
	// A third tenant of the namespace has the same cluster, but may have another deployer.
	if f := Of(Tenant{"web", "initech", "shop"}, nil, set); f.probe.KubeVersion != want.KubeVersion || f.probe.Rights != nil {
		t.Errorf("got %+v", f.probe)
	}
}

func TestTheNearestFactCounts(t *testing.T) {
	configMap := func(name, namespace, from string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: %q}, data: {from: %s}}", name, namespace, from)
	}
	all := setOf(configMap("a", "", "all"), configMap("b", "", "all"), "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}}")
	cluster := setOf(configMap("c", "shop", "namespace"), configMap("b", "", "cluster"), configMap("c", "", "cluster"), configMap("d", "other", "other"))
	f := Of(acme, nil, all, cluster)
	for namespace, want := range map[string]string{"shop": "a:all b:cluster c:namespace", "other": "d:other", "": "fast:"} {
		var got []string
		for _, o := range f.Existing(namespace) {
			if got = append(got, o.Name()+":"+manifest.String(o.Data, "data", "from")); o.Namespace() != namespace {
				t.Errorf("%s is in namespace %q, want %q", o.ID(), o.Namespace(), namespace)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("namespace %q has %v, want %s", namespace, got, want)
		}
	}
}

func TestIncompleteRightsShowOnlyWhatIsAllowed(t *testing.T) {
	everything := []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}}}
	for _, c := range []struct {
		rights Rights
		hint   string
	}{
		{Rights{}, "set rights: edit"},
		{Rights{Incomplete: true}, ""},
		{Rights{Namespace: everything}, ""},
		{Rights{Cluster: everything, Incomplete: true}, "set rights: cluster-admin"},
	} {
		f := Of(acme, nil, setOf(stored(t, Probe{Namespace: "shop", Fleet: "web", Tenant: "acme", Rights: &c.rights})))
		_, disagreements := f.Rights(kube.Server{}, kube.Deployer{Rights: "admin", Namespace: "shop"}, nil, nil)
		hint := ""
		for _, d := range disagreements {
			hint += d.Finding.Hint //nolint:modernize // a few short pieces
		}
		if hint != c.hint {
			t.Errorf("%+v gives %q, want %q", c.rights, hint, c.hint)
		}
	}
}
