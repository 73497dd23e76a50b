package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// CreateMade returns what the server would refuse in the objects that controllers make
// from a workload, at the workload's fields. It is for a workload that Create does not refuse.
func (s Server) CreateMade(o manifest.Object) diag.List {
	if o.PodSpecPath() == nil {
		return nil
	}
	reduced := withoutValidatedFields(o)
	return s.diagnose(o, s.answer(question{ofMade: true}, endpoint{}, func(r request) []problem {
		var problems []problem
		for _, m := range MadeFrom(reduced) {
			e, refusal := s.resolve(m.Object)
			if refusal != nil {
				continue
			}
			r.endpoint = e
			refusals := slices.DeleteFunc(r.create(withServiceAccount(m.Object)), func(p problem) bool { return !p.refuses() })
			// One name reaches several labels. The longest value says how much to cut.
			slices.SortStableFunc(refusals, func(a, b problem) int { return cmp.Compare(len(b.value), len(a.value)) })
			for _, p := range refusals {
				p = m.atWorkload(o, p)
				if !slices.ContainsFunc(problems, func(earlier problem) bool { return earlier.field.Equal(p.field) }) {
					problems = append(problems, p)
				}
			}
		}
		return ordered(problems)
	}, reduced))
}

// withoutValidatedFields removes the fields that have the same rules in a pod as in its
// template. Most tenants differ only in these, and can then share one verdict.
func withoutValidatedFields(o manifest.Object) manifest.Object {
	if o.IsCustomWorkload() || o.Kind() == "StatefulSet" { // the server may not have validated the template
		return o
	}
	path := o.PodSpecPath()
	spec := maps.Clone(manifest.Fields(o.Data, path...))
	for _, list := range []string{"initContainers", "containers"} {
		containers := slices.Clone(manifest.Items(spec, list))
		for i := range containers {
			container := maps.Clone(manifest.Fields(containers[i]))
			for _, name := range []string{"command", "args", "env", "envFrom", "startupProbe", "readinessProbe", "livenessProbe"} {
				delete(container, name)
			}
			if spec["resources"] == nil { // a pod's own resources are compared with its containers' defaults
				delete(container, "resources")
			}
			containers[i], spec[list] = container, containers
		}
	}
	data := manifest.Delete(manifest.Set(o.Data, spec, path...), slices.Concat(path[:len(path)-1], []string{"metadata", "annotations"})...)
	if manifest.Count(o.Data, 0, "spec", "replicas") > 0 {
		data = manifest.Delete(data, "spec", "replicas")
	}
	return manifest.Object{Data: data}
}

// withServiceAccount does what the ServiceAccount admission plugin does before validation.
func withServiceAccount(o manifest.Object) manifest.Object {
	if o.Kind() != "Pod" || manifest.String(o.Data, "spec", "serviceAccountName") != "" || manifest.String(o.Data, "spec", "serviceAccount") != "" {
		return o
	}
	return o.With("default", "spec", "serviceAccountName")
}

// atWorkload turns a refusal of a made object into a problem of its workload.
func (m Made) atWorkload(workload manifest.Object, p problem) problem {
	field := p.field
	if field.Equal(fieldpath.Of("metadata", "labels")) { // the server names a label's value, and not its key
		for _, d := range m.derived {
			if d.field.HasPrefix(p.field) && scalarText(d.field.Lookup(m.Data)) == p.value {
				field = d.field
			}
		}
	}
	source, isDerived := m.derivedFrom(field)
	p.field = m.Source(field)
	excess := len(manifest.String(field.Lookup(m.Data))) - content.LabelValueMaxLength
	switch {
	case p.reason == diag.UnknownField:
		p.code = diag.Workload // a custom workload's controller drops the field
		return p
	case isDerived && source.Equal(nameField) && excess > 0 && !field.Equal(nameField):
		use := "host name"
		if field.HasPrefix(fieldpath.Of("metadata", "labels")) {
			use = "label " + field.Last().Key
		}
		p.value, p.reason = strconv.Quote(workload.Name()), diag.InvalidValue
		p.rule = fmt.Sprintf("is too long: the %s of its pods would have more than %d characters, so the server would refuse them", use, content.LabelValueMaxLength)
		p.message = "name " + p.value + " " + p.rule
		p.hint = fmt.Sprintf("shorten the name to at most %d characters", len(workload.Name())-excess)
	default:
		p.message = fmt.Sprintf("the server would refuse the %s that is made from this: %s", m.Kind(), p.message)
	}
	if m.Count == 0 {
		p.code = diag.Workload // nothing fails until the workload is scaled up or resumed
	}
	return p
}
