package gitops

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const argoVersion = "argoproj.io/v1alpha1"

func (b *builder) argoObjects() []Object {
	argo, team := b.settings.ArgoCD, b.tenant.Team
	if team == nil {
		return []Object{b.application(argo.Project)}
	}
	project := b.patched(fleet.ByArgoCD, newObject(argoVersion, fleet.AppProject, argo.Namespace, name(b.settings.Name, team.Name), manifest.Map{
		"sourceRepos": []any{argo.URL}, "destinations": argoDestinations(team),
		"clusterResourceBlacklist": []any{manifest.Map{"group": "*", "kind": "*"}},
	}, team.Pos))
	projectName := project.Name()
	// A team never falls back on "default", which allows everything.
	if project.LeftOut && argo.Project != "default" {
		projectName = argo.Project
	}
	application := b.application(projectName)
	project.Cluster = application.Cluster
	project.IsReferredTo = !application.LeftOut && manifest.String(application.Data, "spec", "project") == project.Name()
	if !project.LeftOut {
		b.checkRoles(project)
	}
	if !project.LeftOut && project.IsReferredTo && (project.Patch != nil || application.Patch != nil) {
		project = b.admitting(project, application)
		b.checkAdmits(project, application)
	}
	return []Object{project, application}
}

func (b *builder) application(project string) Object {
	argo, t := b.settings.ArgoCD, b.tenant
	plain := newObject(argoVersion, fleet.Application, argo.Namespace, name(b.settings.Name, t.Name), manifest.Map{
		"project":     project,
		"source":      manifest.Map{"repoURL": argo.URL, "targetRevision": b.settings.Branch, "path": b.folder},
		"destination": manifest.Map{"name": t.Cluster, "namespace": t.Namespace},
		"syncPolicy": manifest.Map{
			"automated": manifest.Map{"prune": argo.Prune, "selfHeal": true},
			// Large objects need the first. The second leaves old pods their ConfigMap until new ones are healthy.
			"syncOptions": []any{"ServerSideApply=true", "PruneLast=true"},
		},
	}, argo.Pos)
	// A commit then refreshes only the Applications whose folder it changes.
	o := b.patched(fleet.ByArgoCD, plain.With(".", "metadata", "annotations", "argocd.argoproj.io/manifest-generate-paths"))
	b.checkApplication(o)
	// Only an Argo CD that deploys to its own cluster is known not to serve the others.
	if to := manifest.Fields(o.Data, "spec", "destination"); to["name"] != "in-cluster" && to["server"] != "https://kubernetes.default.svc" {
		o.Cluster = ""
	}
	return o
}

// admitting returns a project that admits the Application's repositories and
// namespace, unless the project's own patch lists those.
func (b *builder) admitting(project, application Object) Object {
	if !project.sets("spec", "sourceRepos") {
		project.Object = project.With(items(repositories(application)), "spec", "sourceRepos")
	}
	if home := application.Namespace(); home != project.Namespace() && !project.sets("spec", "sourceNamespaces") {
		homes := []string{home}
		if home == b.tenant.Namespace { // the team's other tenants then have theirs elsewhere
			homes = nil
			for _, glob := range b.tenant.Team.Namespaces {
				homes = append(homes, argoGlob(glob))
			}
		}
		project.Object = project.With(items(homes), "spec", "sourceNamespaces")
	}
	return project
}

// repositories lists those that an Application reads. With sources, Argo CD ignores source.
func repositories(application Object) (urls []string) {
	sources := manifest.Items(application.Data, "spec", "sources")
	if len(sources) == 0 {
		sources = []any{manifest.Get(application.Data, "spec", "source")}
	}
	for _, source := range sources {
		if url := manifest.String(source, "repoURL"); url != "" && !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	return urls
}

func items(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// RefusesClusterScope reports whether the tenant's Application is in an AppProject that allows no cluster-scoped kind.
func RefusesClusterScope(objects []Object) bool {
	project := find(objects, fleet.AppProject)
	isOpened := project.sets("spec", "clusterResourceBlacklist") && len(manifest.Items(project.Data, "spec", "clusterResourceWhitelist")) > 0
	return project.IsReferredTo && !project.LeftOut && !isOpened
}

func argoDestinations(team *fleet.Team) []any {
	destinations := []any{}
	for _, cluster := range team.Clusters {
		for _, namespace := range team.Namespaces {
			destinations = append(destinations, manifest.Map{"name": argoGlob(cluster), "namespace": argoGlob(namespace)})
		}
	}
	return destinations
}

var globClass = regexp.MustCompile(`\[[^\]]*\]`)

// argoGlob spells out each [class], since Argo CD reads neither ^ nor a second
// range in one.
func argoGlob(glob string) string {
	const nameCharacters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-"
	return globClass.ReplaceAllStringFunc(glob, func(class string) string {
		var members strings.Builder
		for _, r := range nameCharacters {
			if diag.Glob(class, string(r)) {
				members.WriteRune(r)
			}
		}
		if members.Len() == 1 {
			return members.String()
		}
		return "[" + strings.Replace(members.String(), "-", `\-`, 1) + "]"
	})
}
