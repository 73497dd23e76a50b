package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// Held is a tenant on hold. Its JSON form is a public format.
type Held struct {
	Tenant string `json:"tenant"`
	Reason string `json:"reason"`
	// Published says that the output has files of the tenant. The fields below are
	// set only then.
	Published bool `json:"published"`
	// Release and Source are the release and the commit that those files come from.
	Release string `json:"release,omitempty"`
	Source  string `json:"source,omitempty"`
	// Files would be written or deleted without the hold.
	Files []string `json:"files,omitempty"`
	// Failed says that Files is not known, because the tenant has errors.
	Failed bool `json:"failed,omitempty"`
}

// DescribeHolds says what is held back, in one sentence for each reason.
func DescribeHolds(all []Held) (sentences []string) {
	var reasons []string
	byReason := map[string][]Held{}
	for _, h := range all {
		if !h.Published {
			continue
		}
		if byReason[h.Reason] == nil {
			reasons = append(reasons, h.Reason)
		}
		byReason[h.Reason] = append(byReason[h.Reason], h)
	}
	for _, reason := range reasons {
		var tenants, files, failed, heldBack []string
		for _, h := range byReason[reason] {
			tenants, files = append(tenants, h.Tenant), append(files, h.Files...)
			if h.Failed {
				failed = append(failed, h.Tenant)
			}
		}
		if files != nil {
			heldBack = append(heldBack, "changes to "+somePaths(files)+" are held back")
		}
		if failed != nil {
			heldBack = append(heldBack, "errors hide what is held back for "+diag.Some(failed, 3))
		}
		if heldBack == nil {
			heldBack = []string{"no change is held back"}
		}
		verb := "is"
		if len(tenants) > 1 {
			verb = "are"
		}
		sentences = append(sentences, fmt.Sprintf("%s %s on hold (%q): %s", diag.Some(tenants, 3), verb, reason, strings.Join(heldBack, "; ")))
	}
	return sentences
}

// applyHolds takes the tenants on hold out of the result, if they have published
// files, so that carryOver keeps those. It returns warnings.
func (c *comparison) applyHolds() (warnings diag.List, err error) {
	c.held = map[string]bool{}
	var published map[string][]string
	for _, t := range c.result.Tenants {
		if t.Hold == "" {
			continue
		}
		if published == nil {
			published = c.previous.publishedPaths()
		}
		h := Held{Tenant: t.Name, Reason: t.Hold}
		switch _, h.Published = published[t.Name]; {
		case h.Published:
			line := c.heldLine(t.Name)
			c.held[t.Name], h.Release, h.Source, h.Failed = true, line.Release, line.Source, t.Failed
		case t.Failed:
			warnings = append(warnings, t.HoldWarning("the tenant is on hold and has errors, so it is left out, although nothing is published for it yet"))
		case !t.Retired:
			warnings = append(warnings, t.HoldWarning("the tenant is on hold, but nothing is published for it yet, so it is rendered as usual").
				WithHint("the hold keeps these files from now on"))
		}
		c.plan.Held = append(c.plan.Held, h)
	}
	if len(c.held) == 0 && len(c.kept.files) == 0 {
		return warnings, nil
	}
	if err := c.listHeldBack(published); err != nil {
		return nil, err
	}
	broken, err := c.brokenByHolds()
	if err != nil {
		return nil, err
	}
	c.result = c.result.Without(c.held)
	kept, err := c.keepSharedFiles()
	return slices.Concat(warnings, broken, kept), err
}

// publishedPaths returns the files of each tenant. An interrupted first run has
// published nothing.
func (p *Previous) publishedPaths() map[string][]string {
	paths := map[string][]string{}
	for _, name := range p.heldWithErrors {
		paths[name] = nil
	}
	for _, entry := range p.index.entries {
		for _, name := range entry.Tenants {
			if !entry.unfinished {
				paths[name] = append(paths[name], entry.Path)
			}
		}
	}
	return paths
}

// heldLine returns the index line of a published tenant on hold.
func (c *comparison) heldLine(name string) IndexedTenant {
	before := c.previous.index
	line := before.tenants[name]
	if line.Hold == "" { // the hold starts with this run
		line.Source, line.Dirty = before.header.Source, before.header.Dirty
	}
	line.Hold = c.tenants[name].Hold
	return line
}

// listHeldBack compares what the held tenants render now with their published files.
func (c *comparison) listHeldBack(published map[string][]string) error {
	if len(c.held) == 0 {
		return nil
	}
	differing, rendered := map[string][]string{}, map[string]bool{}
	for _, file := range c.result.Files {
		rendered[file.Path] = true
		for _, name := range filterNames(file.Tenants, c.isHeld) {
			found, err := c.previous.store.check(file.Path, file.Data)
			if err != nil {
				return err
			}
			if found.state != same {
				differing[name] = append(differing[name], file.Path)
			}
		}
	}
	for i, h := range c.plan.Held {
		if h.Published && !h.Failed {
			dropped := filterNames(published[h.Tenant], func(path string) bool { return !rendered[path] })
			c.plan.Held[i].Files = slices.Sorted(slices.Values(append(dropped, differing[h.Tenant]...)))
		}
	}
	return nil
}

// keepSharedFiles gives the published content to each file that other tenants
// share with one on hold, in this fleet or another.
func (c *comparison) keepSharedFiles() (warnings diag.List, err error) {
	c.result.Files = slices.Clone(c.result.Files)
	for i := range c.result.Files {
		file := &c.result.Files[i]
		entry, isPublished := c.previous.index.find(file.Path)
		if !isPublished || !isOutsideTenants(file.Path) {
			continue
		}
		holders, other := filterNames(entry.Tenants, c.isHeld), c.kept.files[c.previous.index.place(entry)]
		for _, name := range other.held {
			holders = append(holders, name+" of fleet "+other.fleet)
		}
		if holders == nil {
			continue
		}
		contents, err := c.previous.store.read([]string{file.Path})
		if err != nil {
			return nil, err
		}
		if old := contents[0]; old != nil && !slices.Equal(old, file.Data) {
			d := diag.New(diag.Hold, file.Origin, "%s stays as it is, because a tenant on hold shares it", file.Path).
				WithNote("on hold: %s", diag.Some(holders, 3)).
				WithHint("check that the other tenants work with the published %s", file.ID.Kind)
			d.Tenants, d.Kind, d.Name = file.Tenants, file.ID.Kind, file.ID.Name
			file.Data, warnings = old, append(warnings, d)
		}
	}
	return warnings, nil
}

func (c *comparison) isHeld(name string) bool { return c.held[name] }

// recordSource notes the commit that is being rendered. A new tenant on hold
// gets it in its own line too, as later runs change the header.
func (p *Plan) recordSource(commit string, dirty bool) {
	p.next.header.Source, p.next.header.Dirty = commit, dirty
	for _, h := range p.Held {
		if line, rendered := p.next.tenants[h.Tenant]; rendered && !h.Published {
			line.Source, line.Dirty = commit, dirty
			p.next.tenants[h.Tenant] = line
		}
	}
}
