package compile

import (
	"context"
	"errors"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// selectAcross chooses each fleet's tenants. A glob, a key or a value is a mistake only if it fits no fleet.
func selectAcross(ctx context.Context, members []*member, s Selection) error {
	var fleets []*fleet.Fleet
	for _, m := range members {
		if m.Fleet != nil {
			fleets = append(fleets, m.Fleet)
		}
	}
	var unmatched diag.List
	for _, m := range members {
		if m.Fleet == nil {
			continue
		}
		own, applies := s.within(m.Fleet, fleets)
		if !applies {
			continue
		}
		tenants, err := own.Of(ctx, m.Fleet)
		findings, isRefused := errors.AsType[diag.List](err)
		switch {
		case err == nil:
			m.tenants, findings = m.onTrial(tenants)
			m.selected, m.Findings = len(m.tenants), m.Label(findings)
		case !isRefused:
			return err
		case slices.ContainsFunc(findings, func(d diag.Diagnostic) bool { return d.File != "" || d.Tenants != nil }):
			m.Findings = m.Label(findings)
		case unmatched == nil:
			unmatched = findings
		}
	}
	if slices.ContainsFunc(members, func(m *member) bool { return m.selected > 0 || m.Findings != nil }) {
		return nil
	}
	return unmatched
}

// within drops from a selection the globs and the excluded tags that only other fleets
// know. applies is false if that leaves no glob.
func (s Selection) within(f *fleet.Fleet, all []*fleet.Fleet) (own Selection, applies bool) {
	isForeign := func(knows func(*fleet.Fleet) bool) bool { return !knows(f) && slices.ContainsFunc(all, knows) }
	own.Tenants = slices.DeleteFunc(slices.Clone(s.Tenants), func(glob string) bool {
		return isForeign(func(f *fleet.Fleet) bool {
			return slices.ContainsFunc(f.Tenants, func(t *fleet.Tenant) bool { return named(t, glob) })
		})
	})
	own.Where = slices.DeleteFunc(slices.Clone(s.Where), func(c Condition) bool {
		return c.Operator == "!=" && !IsSettingPath(c.Key) && isForeign(func(f *fleet.Fleet) bool { return c.checkField(f) == nil })
	})
	return own, len(own.Tenants) > 0 || len(s.Tenants) == 0
}
