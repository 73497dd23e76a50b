package gitops

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// These checks find what Argo CD's CRDs accept, and Argo CD then refuses to sync.

func (b *builder) checkApplication(o Object) {
	if o.Patch == nil || o.LeftOut {
		return
	}
	b.require(o, "project")
	b.findings = append(b.findings, fleet.CheckObjectNames(o.Patch.Get("spec", "project"))...)
	for _, source := range append(slices.Clone(o.Patch.Get("spec", "sources").List()), o.Patch.Get("spec", "source")) {
		b.findings = append(b.findings, fleet.CheckNoPassword(source.Get("repoURL"))...)
	}
	if !o.sets("spec", "sources") && !o.sets("spec", "sourceHydrator") {
		b.require(o, "source.repoURL")
	}
	at := fieldpath.Of("spec", "destination")
	if to := at.Lookup(o.Data); (manifest.String(to, "name") == "") == (manifest.String(to, "server") == "") {
		b.findings = append(b.findings, o.refuse(at, "the destination of the Application must have either a name or a server").
			WithHint("beside a server, write \"name: null\""))
	}
}

// checkRoles finds a policy that names another project, as after a rename.
func (b *builder) checkRoles(project Object) {
	for _, url := range project.Patch.Get("spec", "sourceRepos").List() {
		b.findings = append(b.findings, fleet.CheckNoPassword(url)...)
	}
	for _, role := range project.Patch.Get("spec", "roles").List() {
		subject := "proj:" + project.Name() + ":" + role.Get("name").Text()
		for _, policy := range role.Get("policies").List() {
			parts := strings.Split(policy.Text(), ",")
			if len(parts) != 6 || strings.TrimSpace(parts[1]) != subject || !strings.HasPrefix(strings.TrimSpace(parts[4]), project.Name()+"/") {
				b.findings = append(b.findings, diag.New(diag.Input, policy.Pos, "Argo CD takes only a policy for this role of AppProject %s", project.Name()).
					WithHint("write it as \"p, %s, applications, sync, %s/*, allow\"", subject, project.Name()))
			}
		}
	}
}

// checkAdmits requires that a project admits an Application.
func (b *builder) checkAdmits(project, application Object) {
	refuse := func(list, what, value string, cause ...string) {
		pos := application.PosOf(fieldpath.Of(cause...))
		if project.sets("spec", list) {
			pos = project.PosOf(fieldpath.Of("spec", list))
		}
		b.findings = append(b.findings, diag.New(diag.Input, pos, "AppProject %s does not admit the %s of the Application, %s", project.Name(), what, diag.Value(value)).
			WithHint("list it in sync.AppProject.spec.%s", list))
	}
	lists := func(list string, matches func(item any) bool) bool {
		return slices.ContainsFunc(manifest.Items(project.Data, "spec", list), matches)
	}
	for _, url := range repositories(application) {
		if !lists("sourceRepos", func(pattern any) bool { return matchesRepository(manifest.String(pattern), url) }) {
			refuse("sourceRepos", "repository", url, "spec", "source")
		}
	}
	to := manifest.Get(application.Data, "spec", "destination")
	if !lists("destinations", func(allowed any) bool { return mayAdmit(allowed, to) }) && (application.sets("spec", "destination") || project.sets("spec", "destinations")) {
		refuse("destinations", "destination", manifest.String(to, "name")+manifest.String(to, "server")+"/"+manifest.String(to, "namespace"), "spec", "destination")
	}

	home := application.Namespace()
	switch {
	case home == project.Namespace():
	case project.sets("metadata", "namespace") && slices.ContainsFunc(b.tenant.Team.Namespaces, func(glob string) bool { return diag.Glob(glob, project.Namespace()) }):
		b.findings = append(b.findings, project.refuse(fieldpath.Of("metadata", "namespace"), "the AppProject is in a namespace of its team, and the Application is in another").
			WithHint("Argo CD reads projects only from its own namespace; move the Application instead"))
	case !lists("sourceNamespaces", func(pattern any) bool { return matchesNamespace(manifest.String(pattern), home) }):
		refuse("sourceNamespaces", "namespace", home, "metadata", "namespace")
	}
}

// mayMatch takes a negated pattern as a match, so that only a certain refusal is reported.
func mayMatch(pattern, text string, separators ...rune) bool {
	compiled, err := glob.Compile(pattern, separators...)
	return pattern == "*" || strings.HasPrefix(pattern, "!") || err == nil && compiled.Match(text)
}

func matchesNamespace(pattern, namespace string) bool {
	if len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
		matches, err := regexp.MatchString(pattern[1:len(pattern)-1], namespace)
		return matches || err != nil // Argo CD's expressions can do more than Go's
	}
	return mayMatch(pattern, namespace)
}

// matchesRepository compares URLs as Argo CD does, whatever their case and with or without ".git".
func matchesRepository(pattern, url string) bool {
	plain := func(url string) string {
		url = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(url)), ".git")
		if !strings.Contains(url, "://") {
			url = strings.Replace(url, ":", "/", 1)
		}
		return strings.TrimPrefix(url, "ssh://")
	}
	return mayMatch(plain(pattern), plain(url), '/')
}

// mayAdmit cannot compare a cluster's name with a server's address. Only Argo CD knows which belong together.
func mayAdmit(allowed, destination any) bool {
	matches := func(key string) bool {
		return mayMatch(manifest.String(allowed, key), manifest.String(destination, key))
	}
	given, other := "name", "server"
	if manifest.String(destination, given) == "" {
		given, other = other, given
	}
	return matches("namespace") && (matches(given) || manifest.String(allowed, other) != "")
}
