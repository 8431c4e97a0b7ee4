package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"assay.dev/assay/test/realapps/dokuwiki"
	"assay.dev/assay/test/realapps/gitea"
	"assay.dev/assay/test/realapps/server"
)

// appRows times the journeys of test/realapps, on apps that we did not write.
func appRows(ctx context.Context, b *bench) error {
	wiki, app, err := b.startWiki()
	if err != nil {
		return err
	}
	defer app.Stop()
	if err := raceOnApp(ctx, b, "DokuWiki", app.URL, func() error { return takeNotes(wiki) }); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(b.work, "gitea")
	if err != nil {
		return err
	}
	forge, err := gitea.Start(dir)
	if err != nil {
		return err
	}
	defer forge.Stop()
	journeys := 0
	return raceOnApp(ctx, b, "Gitea", forge.URL, func() error {
		journeys++
		return hasClosedIssues(ctx, forge.URL, journeys)
	})
}

func raceOnApp(ctx context.Context, b *bench, name, url string, check func() error) error {
	steps, err := os.ReadFile("test/realapps/testdata/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		return err
	}
	app := project{url: url, password: gitea.Password, more: "files: [{name: invoice.pdf}]"}
	journey, err := b.writeTests(app.manifests("steps:\n"+string(steps), 1), map[string]string{"invoice.pdf": "%PDF-1.4 an invoice"})
	if err != nil {
		return err
	}
	return b.raceAndPrint("A journey in "+name,
		contender{name: "Assay, with a picture per step", command: journey.run(ctx), check: check},
		contender{name: "Playwright Test, trace on", check: check, command: func() *exec.Cmd {
			return b.command(ctx, app.env(), "node", playwrightTest, "test", "apps.spec.js", "--grep", name, "--trace=on")
		}},
	)
}

// startWiki returns the folder of a new DokuWiki's data, and its server.
func (b *bench) startWiki() (data string, app *server.Server, err error) {
	dir, err := os.MkdirTemp(b.work, "dokuwiki")
	if err != nil {
		return "", nil, err
	}
	wiki, err := dokuwiki.Install(dir, gitea.Password)
	if err != nil {
		return "", nil, err
	}
	app, err = server.StartPHP(wiki, dir)
	return filepath.Join(wiki, "data"), app, err
}

// takeNotes removes what the journey leaves in the wiki, and fails if any of it is not there.
func takeNotes(data string) error {
	return errors.Join(os.Remove(data+"/pages/notes.txt"), os.Remove(data+"/meta/notes.changes"), os.Remove(data+"/media/invoice.pdf"))
}

// hasClosedIssues counts those with the journey's label. The newest must have its attachment.
func hasClosedIssues(ctx context.Context, url string, want int) error {
	address := strings.Replace(url, "://", "://"+gitea.User+":"+gitea.Password+"@", 1) + "/api/v1/repos/issues/search?state=closed&labels=bug&limit=1"
	body, header, err := fetch(ctx, http.MethodGet, address, nil)
	var issues []struct{ Assets []any }
	if err == nil {
		err = json.Unmarshal(body, &issues)
	}
	if err == nil && (header.Get("X-Total-Count") != fmt.Sprint(want) || len(issues[0].Assets) != 1) {
		err = fmt.Errorf("want %d closed bugs, each with a file, and Gitea has %s: %s", want, header.Get("X-Total-Count"), body)
	}
	return err
}
