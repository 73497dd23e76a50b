package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/report"
	"github.com/fleetgen/fleetgen/render/internal/validate"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

func validateCommand() *cli.Command {
	return &cli.Command{
		Name:  "validate",
		Usage: "compile and check the fleet, writing nothing",
		Description: `Outside a fleet, it checks every fleet below the folder, and the fleets against each other.

Examples:
  fleetgen validate
  fleetgen validate --staged --strict
  fleetgen validate --release 2.0.0 --select wave=everyone
  fleetgen validate --kube-version 1.36 --select cluster=eu-1
  helm template ./chart | fleetgen validate --manifests - --kube-version 1.34`,
		Flags: append(compileFlags(),
			releaseFlag(),
			&cli.BoolFlag{Name: "staged", Usage: "check what git's index holds, not the work tree", DisableDefaultText: true},
			&cli.BoolFlag{Name: "strict", Usage: "fail on warnings too", DisableDefaultText: true},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "`FORMAT`: text, json, sarif, github or azure"},
			&cli.StringFlag{Name: "manifests", Usage: "check the plain manifests at `PATH` (a file, a folder or -) instead of a fleet"},
			&cli.StringFlag{Name: "kube-version", Usage: "try the selected tenants on Kubernetes `VERSION`; with --manifests, the cluster's version"},
			&cli.StringFlag{Name: "previous", Usage: "with --manifests: check them as updates of the manifests at `PATH`"},
			&cli.StringFlag{Name: "crds", Usage: "with --manifests: the cluster has the CRDs at `PATH`"},
		),
		Action: action(0, 0, runValidate),
	}
}

func runValidate(in *invocation) error {
	format, err := in.choice("format", "text", "json", "sarif", "github", "azure")
	if err != nil {
		return err
	}
	if err := checkManifestsFlags(in); err != nil {
		return err
	}
	check := validateFleet
	if in.IsSet("manifests") {
		check = validateManifests
	}
	checked, err := check(in)
	findings := checked.findings
	if err != nil && !errors.As(err, &findings) {
		return err
	}
	if format != "json" {
		findings = findings.MergeFleets()
	}
	printer := report.Printer{Root: checked.root, Version: ownVersions().Fleetgen}
	switch format {
	case "json":
		err = printer.JSON(in.stdout, findings)
	case "sarif":
		err = printer.SARIF(in.stdout, findings)
	case "github":
		err = printer.GitHub(in.stdout, findings)
	case "azure":
		err = printer.Azure(in.stdout, findings)
	default:
		err = in.printFindings(findings)
	}
	if err != nil {
		return err
	}
	if checked.subject != "" {
		in.say("checked %s: %s", checked.subject, tally(findings))
	}
	if findings.HasErrors() || in.Bool("strict") && checked.failsStrict {
		return statusRefused
	}
	return nil
}

// validation is the result of checking a fleet or plain manifests.
type validation struct {
	findings    diag.List
	failsStrict bool
	subject     string // what was checked, for the summary
	root        string // the folder of the run, in its repository
}

func validateFleet(in *invocation) (validation, error) {
	g, options, err := in.openGroupSelection()
	if err != nil {
		return validation{}, err
	}
	v := validation{root: g.PathInRepository()}
	options.SkipFiles, options.TrySchema = true, true
	compiled := workspace.Compiled{Sources: g.Sources()}
	if in.Bool("staged") {
		compiled, err = g.CompileStaged(in.Context.Context, options)
	} else {
		compiled.Results, err = g.Compile(in.Context.Context, options)
	}
	if in.quote(compiled.Sources); err != nil {
		return v, err
	}
	v.findings, v.subject = findingsOf(compiled.Results), countTenants(compiled.Results)
	// The warnings of tenants on hold must block no other tenant.
	v.failsStrict = slices.ContainsFunc(compiled.Results, func(r *compile.Result) bool {
		return r.Rules.FailStrict(slices.DeleteFunc(slices.Clone(r.Diagnostics), r.OnlyHeld))
	})
	return v, nil
}

func validateManifests(in *invocation) (validation, error) {
	version, err := manifestsVersion(in)
	if err != nil {
		return validation{}, err
	}
	result, err := validate.Manifests(validate.Options{
		Manifests: in.String("manifests"), Previous: in.String("previous"), CRDs: in.String("crds"), KubeVersion: version,
		WorkDir: in.path("."), Stdin: in.App.Reader,
	})
	if err != nil {
		return validation{}, err
	}
	in.source = result.Source
	if format := in.String("format"); format != "text" && format != "json" {
		result.Findings = validate.InRepository(result.Findings, in.path("."))
	}
	return validation{findings: result.Findings, failsStrict: diag.Rules{}.FailStrict(result.Findings), subject: result.Name}, nil
}

// checkManifestsFlags keeps the flags for a fleet apart from those for plain manifests.
func checkManifestsFlags(in *invocation) error {
	for _, flag := range []string{"previous", "crds"} {
		if in.IsSet(flag) && !in.IsSet("manifests") {
			return fmt.Errorf("--%s needs --manifests", flag)
		}
	}
	for _, flag := range []string{"staged", "tenant", "select", "release"} {
		if err := in.atMostOne("manifests", flag); err != nil {
			return err
		}
	}
	return in.needValues("manifests", "previous", "crds")
}

func manifestsVersion(in *invocation) (kube.Version, error) {
	if !in.IsSet("kube-version") {
		return kube.Version{}, errors.New("--manifests needs --kube-version, such as 1.34")
	}
	return in.kubeVersion()
}
