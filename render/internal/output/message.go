package output

import (
	"fmt"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/git"
)

// fleetTrailer ends the message of every commit that fleetgen makes.
const fleetTrailer = "Fleetgen-Fleet: "

// commitMessage says which tenants some plans change. It copies nothing from the
// source commit's message, where "[skip ci]" or "fixes #1" would act again.
func commitMessage(plans ...*Plan) string {
	var fleets, added, changed, removed []string
	for _, plan := range plans {
		fleet := plan.next.header.Fleet
		inFleet := func(tenants []string) []string {
			for i := 0; len(plans) > 1 && i < len(tenants); i++ {
				tenants[i] = fleet + "/" + tenants[i]
			}
			return tenants
		}
		fleets, added = append(fleets, fleet), append(added, inFleet(names(plan.Added))...)
		changed, removed = append(changed, inFleet(plan.Changed())...), append(removed, inFleet(names(plan.Removed))...)
	}
	var summary []string
	var body strings.Builder
	for _, group := range []struct {
		verb  string
		names []string
	}{{"Add", added}, {"Change", changed}, {"Remove", removed}} {
		if len(group.names) > 0 {
			summary = append(summary, strings.ToLower(group.verb)+" "+briefly(group.names, "tenant"))
			fmt.Fprintf(&body, "%s %s:\n%s\n", group.verb, diag.Plural(len(group.names), "tenant"), wrap(group.names))
		}
	}
	if summary == nil {
		summary = []string{"no manifest changes"}
	}

	header := plans[0].next.header // all have the same source
	if header.Dirty {
		body.WriteString("The source had uncommitted changes.\n\n")
	}
	for _, fleet := range fleets {
		body.WriteString(fleetTrailer + fleet + "\n")
	}
	subject := "Render " + header.Fleet
	if len(fleets) > 1 {
		subject = "Render " + briefly(fleets, "fleet")
	}
	if header.Source != "" {
		subject += " from " + git.Short(header.Source)
		body.WriteString("Fleetgen-Source: " + header.Source + "\n")
	}
	return subject + ": " + strings.Join(summary, "; ") + "\n\n" + body.String()
}

// briefly gives a few short names, or else their number.
func briefly(names []string, noun string) string {
	if list := diag.Some(names, 2); len(names) <= 3 && len(list) <= 30 {
		return list
	}
	return diag.Plural(len(names), noun)
}

func names(tenants []IndexedTenant) []string {
	names := make([]string, len(tenants))
	for i, tenant := range tenants {
		names[i] = tenant.Name
	}
	return names
}

// wrap breaks words into indented lines of at most 72 characters, as is usual in git.
func wrap(words []string) string {
	var text strings.Builder
	line := " "
	for _, word := range words {
		if len(line)+len(word) >= 72 && line != " " {
			text.WriteString(line + "\n")
			line = " "
		}
		line += " " + word
	}
	return text.String() + line + "\n"
}
