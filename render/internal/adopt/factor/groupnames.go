package factor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

var (
	// Such keys say what kind of tenant this is.
	kindKey   = regexp.MustCompile(`(?i)(^|[^a-z])(tier|plan|edition|profile|preset|flavou?r|environment|env|stage|region|zone|cloud|provider|architecture|mode)$`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// A word or a size says something in a name. A count, a version or a hash does not.
	tellingWord = regexp.MustCompile(`^([A-Za-z]{2,}([-_][A-Za-z]+)*\d?|\d+[KMGT]i)$`)
	// Such a key means something only inside its map.
	vagueName = regexp.MustCompile(`^(no-)?(default|enabled?|disabled?|create|required|optional|use|data|extra|custom|name|type|value)$`)
	shortWord = regexp.MustCompile(`^[A-Za-z0-9][-.\w]{0,19}$`)
)

// nameGroups names each group after the first of these that no other group
// could claim: a kind ("tier-gold"), a switch ("autoscaling", "no-ingress"), the
// part of the values that it is mostly about ("resources"), and that with a
// value ("resources-4gi"). It drops a group with no such name, or whose layer
// would be empty: the values then stay with the tenants.
func nameGroups(all []*group) (named []*group) {
	ideas, claims := map[*group][]string{}, map[string]int{}
	for _, g := range all {
		if len(g.values(false)) > 0 {
			ideas[g] = g.nameCandidates()
		}
		for _, name := range ideas[g] {
			claims[name]++
		}
	}
	for _, g := range all {
		if i := slices.IndexFunc(ideas[g], func(name string) bool { return claims[name] == 1 }); i >= 0 {
			g.name, named = ideas[g][i], append(named, g)
		}
	}
	slices.SortFunc(named, func(a, b *group) int { return cmp.Compare(a.name, b.name) })
	return named
}

func (g *group) nameCandidates() []string {
	weight := map[string]int{}
	for _, t := range g.traits {
		weight[t.field.subject()]++
	}
	traits := slices.Clone(g.traits)
	slices.SortStableFunc(traits, func(a, b *trait) int {
		return cmp.Or(cmp.Compare(weight[b.field.subject()], weight[a.field.subject()]), cmp.Compare(len(a.field.path), len(b.field.path)))
	})
	var kinds, switches, subjects, values []string
	subject := traits[0].field.subject()
	if subject != "" && 2*weight[subject] > len(traits) {
		subjects = []string{slug(subject)}
	}
	for _, t := range traits {
		path, word := t.field.path, strings.Trim(t.text, `"`)
		on, isBool := t.value.(bool)
		switch kind := kindKey.FindStringSubmatch(slug(t.field.key())); {
		case isBool && len(path) > 1 && slices.Contains([]string{"enabled", "enable", "create"}, t.field.key()):
			switches = append(switches, switchName(path[len(path)-2], on))
		case isBool || t.value == nil:
			values = append(values, switchName(t.field.key(), on))
		case !shortWord.MatchString(word) || secret.IsCredential(fieldpath.Of(path...), t.value):
		case kind != nil:
			kinds = append(kinds, slug(kind[2]+"-"+word))
		case subjects != nil && t.field.subject() == subject && tellingWord.MatchString(word):
			values = append(values, slug(subject+"-"+strings.ToLower(word)))
		}
	}
	var ideas []string
	for _, name := range slices.Concat(kinds, switches, subjects, values) {
		if !slices.Contains(ideas, name) && !vagueName.MatchString(name) {
			ideas = append(ideas, name)
		}
	}
	return ideas
}

// subject is the first key of the field's path that says what it is about, or "".
func (f *field) subject() string {
	for _, key := range f.path {
		if !slices.Contains([]string{"app", "common", "config", "global", "options", "settings", "spec", "values"}, key) {
			return key
		}
	}
	return ""
}

func switchName(key string, on bool) string {
	if on {
		return slug(key)
	}
	return slug("no-" + key)
}

// slug turns "podDisruptionBudget" into "pod-disruption-budget".
func slug(text string) string { return fleet.SuggestName(wordStart.ReplaceAllString(text, "$1-$2")) }
