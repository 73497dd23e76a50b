package diag

import (
	"path"
	"slices"
	"strings"
)

// Waiver excuses the findings that all of its globs match. An empty glob
// matches everything.
type Waiver struct {
	Check  string `json:"check"`
	Reason string `json:"reason"`
	Tenant string `json:"tenant"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Policy string `json:"policy"`
	Pos    Pos    `json:"-"`
}

// Rules are a fleet's own levels and waivers.
type Rules struct {
	Levels  map[Code]Severity
	Waivers []Waiver
	// byTarget lists the indexes of the waivers.
	byTarget map[waiverTarget][]int
}

// waiverTarget is the tenant and the name that a waiver is limited to. Each is "" if it is a pattern.
type waiverTarget struct{ tenant, name string }

// Indexed returns the rules ready for many calls of Apply. Waivers must not change after it.
func (r Rules) Indexed() Rules {
	literal := func(glob string) string {
		if strings.ContainsAny(glob, `*?[\`) {
			return ""
		}
		return glob
	}
	r.byTarget = map[waiverTarget][]int{}
	for i, w := range r.Waivers {
		target := waiverTarget{literal(w.Tenant), literal(w.Name)}
		r.byTarget[target] = append(r.byTarget[target], i)
	}
	return r
}

// Apply drops the findings that are switched off or waived and sets the level
// of the rest. A finding about several tenants stays for those that no waiver
// covers. used tells which waivers matched something.
func (r Rules) Apply(findings List) (kept List, used []bool) {
	if r.byTarget == nil {
		r = r.Indexed()
	}
	used = make([]bool, len(r.Waivers))
	waived := func(d Diagnostic, tenant string) bool {
		excused := false
		for _, target := range []waiverTarget{{}, {tenant, ""}, {"", d.Name}, {tenant, d.Name}} {
			for _, i := range r.byTarget[target] {
				if w := &r.Waivers[i]; w.Covers(d.Code) && Glob(w.Tenant, tenant) && Glob(w.Kind, d.Kind) && Glob(w.Name, d.Name) && w.coversPolicy(d.Policy) {
					used[i], excused = true, true
				}
			}
		}
		return excused
	}
	for _, d := range findings {
		if d.Code.Fixed() {
			kept = append(kept, d)
			continue
		}
		if len(d.Tenants) == 0 {
			if waived(d, "") {
				continue
			}
		} else {
			d.Tenants = slices.DeleteFunc(slices.Clone(d.Tenants), func(tenant string) bool { return waived(d, tenant) })
			if len(d.Tenants) == 0 {
				continue
			}
		}
		if level, ok := r.Levels[d.Code]; ok && d.Severity != Off && (!d.OwnLevel || level == Off) {
			d.Severity = level
		}
		if d.Severity != Off {
			kept = append(kept, d)
		}
	}
	return kept, used
}

// FailStrict reports whether "validate --strict" fails on some findings.
func (r Rules) FailStrict(findings List) bool {
	return slices.ContainsFunc(findings, func(d Diagnostic) bool {
		_, named := r.Levels[d.Code]
		return d.Severity == Error || named || !d.Code.isAdded()
	})
}

// Covers reports whether the waiver is about a code.
func (w Waiver) Covers(code Code) bool { return Glob(w.Check, string(code)) }

// coversPolicy keeps a waiver with the policy "*" from excusing what no policy found.
func (w Waiver) coversPolicy(name string) bool {
	return w.Policy == "" || name != "" && Glob(w.Policy, name)
}

// Glob matches a name against a shell pattern. The empty pattern matches
// everything and a malformed one nothing.
func Glob(pattern, name string) bool {
	if pattern == "" {
		return true
	}
	matched, err := path.Match(pattern, name)
	return err == nil && matched
}
