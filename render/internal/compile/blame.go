package compile

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// Nothing follows a value through CUE and a template, so its source is found by
// experiment. The suspects are the values in the tenant's layers that show in
// the rejected field. The tenant is rendered again with a suspect changed, and
// a layer is blamed only if the result proves it. Otherwise the finding stays at
// the template.

// The most extra renderings that one tenant's findings may take. Errors go
// first. Warnings get few, because a fleet may keep them for years.
const (
	mostExperimentsForErrors   = 16
	mostExperimentsForWarnings = 3
)

// inquiry is the search for the layer value behind one finding.
type inquiry struct {
	finding  *diag.Diagnostic
	target   target
	value    any // of the rejected field
	budget   int
	suspects []*fleet.Written // likeliest first
	source   *fleet.Written   // nil until one is proved
}

// experiments renders one tenant again with changes, within a budget.
type experiments struct {
	*worker
	original  *rendering
	inquiries []*inquiry
	count     int
}

// blame moves each finding to the layer that its value came from, or else to
// the field's line in the file that it is in.
func (w *worker) blame(r *rendering, findings diag.List) {
	e := experiments{worker: w, original: r, inquiries: w.inquiries(r, findings)}
	e.dropRandomFields()
	e.alterAllCopied()
	tried := map[*fleet.Written]bool{}
	for _, q := range e.inquiries {
		for _, suspect := range q.suspects {
			if q.source == nil && !tried[suspect] && e.count < q.budget {
				tried[suspect] = true
				e.try(suspect, q)
			}
		}
	}
	for _, q := range e.inquiries {
		if q.source != nil || !w.blameOverlay(r, q) {
			w.locate(r, q)
		}
	}
}

// inquiries starts one for each finding that has a field and that the user will see.
func (w *worker) inquiries(r *rendering, findings diag.List) (all []*inquiry) {
	written := sync.OnceValue(func() writtenIndex { return indexWritten(r.tenant.Written()) })
	for i, d := range findings {
		d.Tenants = []string{r.tenant.Name}
		shown, _ := w.fleet.Rules.Apply(diag.List{d})
		if len(shown) == 0 || len(d.Field) == 0 || d.Code == diag.UnusedValue { // which is at its line already
			continue
		}
		q := &inquiry{finding: &findings[i], target: r.targetOf(d), budget: mostExperimentsForWarnings}
		if shown.HasErrors() {
			q.budget = mostExperimentsForErrors
		}
		if q.value = q.target.valueIn(r); q.value != nil && d.Code != diag.UnstableOutput {
			q.suspects = suspects(written(), d, q.value)
		}
		all = append(all, q)
	}
	slices.SortStableFunc(all, func(a, b *inquiry) int { return cmp.Compare(b.budget, a.budget) })
	return all
}

func (e *experiments) render(t *fleet.Tenant) *rendering {
	if t == nil { // the changed layer is not valid
		return &rendering{}
	}
	e.count++
	return e.renderTenant(t)
}

// dropRandomFields gives up on the fields that differ in every rendering, since
// any suspect would seem to change them.
func (e *experiments) dropRandomFields() {
	isRandom := slices.ContainsFunc(e.original.findings, func(d diag.Diagnostic) bool { return d.Code == diag.UnstableOutput })
	if !isRandom || !slices.ContainsFunc(e.inquiries, func(q *inquiry) bool { return q.suspects != nil }) {
		return
	}
	again := e.render(e.original.tenant)
	for _, q := range e.inquiries {
		if !q.target.existsIn(again) || q.changedIn(again) {
			q.suspects = nil
		}
	}
}

// alterAllCopied settles in one rendering every field that is a plain copy of
// its only suspect, which is the usual case.
func (e *experiments) alterAllCopied() {
	copies := slices.DeleteFunc(slices.Clone(e.inquiries), func(q *inquiry) bool {
		values := slices.DeleteFunc(slices.Clone(q.suspects), func(w *fleet.Written) bool { return w.IsKey })
		return len(values) != 1 || values[0] != q.suspects[0] || textOf(q.value) != values[0].Text
	})
	if len(copies) < 2 {
		return
	}
	var altered []fleet.Written
	for _, q := range copies {
		altered = append(altered, *q.suspects[0])
	}
	again := e.render(e.original.tenant.Altered(altered...))
	for _, q := range copies {
		if suspect := q.suspects[0]; q.target.existsIn(again) && textOf(q.target.valueIn(again)) == suspect.AlteredText() {
			q.source = suspect
		}
	}
}

// try renders the tenant with a suspect altered, and then without it. Every
// inquiry that has the suspect learns from that.
func (e *experiments) try(suspect *fleet.Written, first *inquiry) {
	learn := func(again *rendering) {
		for _, q := range e.inquiries {
			if q.source == nil && slices.Contains(q.suspects, suspect) && q.isProvedBy(again, suspect) {
				q.source = suspect
			}
		}
	}
	if !suspect.IsKey {
		learn(e.render(e.original.tenant.Altered(*suspect)))
	}
	if first.source == nil && e.count < first.budget {
		learn(e.render(e.original.tenant.Without(*suspect)))
	}
}

// isProvedBy reports whether a rendering with one suspect changed shows that it
// is the cause. Several values may make up a field, so a part of the field must
// also mend it.
func (q *inquiry) isProvedBy(again *rendering, suspect *fleet.Written) bool {
	if !q.target.existsIn(again) {
		return false
	}
	d := *q.finding
	name := q.target.nameIn(again, d.Name)
	mended := !slices.ContainsFunc(again.findings, func(e diag.Diagnostic) bool {
		if e.Name != name || e.Code != d.Code || e.Kind != d.Kind {
			return false
		}
		hasMoved := !isScalar(q.value) && e.Name == d.Name && e.Reason == d.Reason && e.Subject == d.Subject && e.Value == d.Value
		return e.Field.Equal(d.Field) || hasMoved
	})
	if mended && isComparedWith(d, q.value, suspect) {
		return true
	}
	return q.changedIn(again) && (mended || q.isWholly(suspect))
}

// isWholly reports whether a suspect is all of the offending value, so that it
// is to blame even if another value is rejected too.
func (q *inquiry) isWholly(suspect *fleet.Written) bool {
	switch {
	case q.finding.Reason == diag.NotAString: // the template may lack quotes
		return false
	case isScalar(q.value):
		return textOf(q.value) == suspect.Text || isNumberIn(textOf(q.value), suspect.Text)
	}
	return q.finding.Value == strconv.Quote(suspect.Text)
}

func (q *inquiry) changedIn(again *rendering) bool {
	return !reflect.DeepEqual(q.target.valueIn(again), q.value)
}

// locate moves the finding to where the inquiry has led.
func (w *worker) locate(r *rendering, q *inquiry) {
	d := *q.finding
	if file := r.plan.Tree.Files[d.File]; file != nil && d.Kind != "" {
		lines := w.sources.of(r.plan.Tree).lines.Get(d.File, func() *sourceLines { return newSourceLines(string(file.Data)) })
		d.Pos = lines.pinpoint(d, q.value)
	}
	if source := q.source; source != nil {
		if d.File != source.Pos.File {
			d = d.WithNoteAt(d.WholeLine(), "%s is used by", source.Field)
			if d.Reason == diag.NotAString {
				d = d.WithHint("put the value in quotes, here or where it is used")
			}
		}
		if !d.AnyPlace { // one bad value in a layer often reaches several fields
			d.Subject, d.GeneralSubject, d.AnyPlace = source.Pos.String(), "", true
		}
		d.Pos = source.Pos
	}
	*q.finding = d
}
