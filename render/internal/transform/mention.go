package transform

import (
	"iter"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// mentions are the places that name a ConfigMap where fleetgen cannot rewrite the name.
type mentions struct {
	reach reach
	// byName has an entry for each ConfigMap.
	byName map[string]*mention
}

type mention struct {
	anywhere bool
	// inContext says that the name is near the word "configmap".
	inContext bool
	// needsContext is for a name that a Service or workload has too, as is usual in charts.
	needsContext bool
}

// findMentions searches the objects once, for the names of all their ConfigMaps.
func (r reach) findMentions(objects []manifest.Object) mentions {
	m := mentions{r, map[string]*mention{}}
	for _, o := range objects {
		if o.Kind() == "ConfigMap" {
			m.byName[o.Name()] = &mention{}
		}
	}
	for _, o := range objects {
		if twin := m.byName[o.Name()]; twin != nil && o.Kind() != "ConfigMap" {
			twin.needsContext = true
		}
		m.searchObject(o)
	}
	return m
}

// mayRename reports whether, as far as the objects show, only pod specs depend
// on a ConfigMap's name.
func (m mentions) mayRename(configMap manifest.Object) bool {
	name := configMap.Name()
	// A name that looks hashed stays. That hash may not follow the content, so
	// such a ConfigMap still counts towards the checksum.
	if Unhashed(name) != name || configMap.Annotation("helm.sh/resource-policy") == "keep" {
		return false
	}
	found := m.byName[name]
	return !found.inContext && (!found.anywhere || found.needsContext)
}

func (m mentions) searchObject(o manifest.Object) {
	search := func(value any) { eachText(value, false, m.searchText) }
	search(manifest.Get(o.Data, "metadata", "annotations"))
	if path := o.PodSpecPath(); path != nil && m.reach.includes(o) {
		if o.IsCustomWorkload() { // its strategy can have hooks and analyses of its own
			search(manifest.Get(o.Data, "spec", "strategy"))
		}
		pod := manifest.Get(o.Data, path[:len(path)-1]...)
		for _, pattern := range []string{
			"metadata.annotations",
			"spec.containers[].command", "spec.containers[].args", "spec.containers[].env[]",
			"spec.initContainers[].command", "spec.initContainers[].args", "spec.initContainers[].env[]",
		} {
			manifest.Each(pod, nil, pattern, func(field fieldpath.Path, value any) {
				if field.Last().IsIndex() { // a variable, without its valueFrom
					eachText(manifest.Get(value, "value"), mentionsConfigMaps(manifest.String(value, "name")), m.searchText)
				} else {
					search(value)
				}
			})
		}
		return
	}
	switch _, builtin := ranks[groupKind(o)]; {
	case !builtin:
		search(manifest.Delete(o.Data, "metadata"))
	case o.Kind() == "ConfigMap":
		eachText(o.Data["data"], false, func(text string, inContext bool) {
			if inContext {
				m.searchText(text, true)
			}
		})
	case o.Kind() == "Role" || o.Kind() == "ClusterRole":
		for _, rule := range manifest.Items(o.Data, "rules") {
			for _, name := range manifest.Items(rule, "resourceNames") {
				if slices.Contains(manifest.Items(rule, "resources"), "configmaps") {
					m.note(manifest.String(name), true)
				}
			}
		}
	}
}

// eachText visits the strings in a value. inContext says that the string, or the keys
// and words that led to it, mention ConfigMaps.
func eachText(value any, inContext bool, visit func(text string, inContext bool)) {
	switch value := value.(type) {
	case string:
		visit(value, inContext || mentionsConfigMaps(value))
	case manifest.Map:
		inContext = inContext || mentionsConfigMaps(manifest.String(value, "kind"))
		for key, inner := range value {
			eachText(inner, inContext || mentionsConfigMaps(key), visit)
		}
	case []any:
		previous := "" // as in ["--configmap", "web"]
		for _, item := range value {
			eachText(item, inContext || mentionsConfigMaps(previous), visit)
			previous = manifest.String(item)
		}
	}
}

func (m mentions) searchText(text string, inContext bool) {
	for name := range namesIn(text) {
		m.note(name, inContext)
	}
}

func (m mentions) note(name string, inContext bool) {
	if found := m.byName[name]; found != nil {
		found.anywhere, found.inContext = true, found.inContext || inContext
	}
}

// namesIn yields what may be an object's name: a word, or the end of NAMESPACE/NAME or
// KIND/NAME, but not the end of a file's path.
func namesIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\n=,:;\"'[]{}", r) }) {
			if prefix, rest, _ := strings.Cut(word, "/"); !yield(word) || prefix != "" && rest != "" && !yield(rest) {
				return
			}
		}
	}
}

func namesObject(text, name string) bool {
	return strings.Contains(text, name) && slices.Contains(slices.Collect(namesIn(text)), name)
}

func mentionsConfigMaps(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "configmap") || strings.Contains(text, "config-map") || strings.Contains(text, "config_map")
}
