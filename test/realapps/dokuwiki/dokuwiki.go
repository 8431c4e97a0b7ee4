// Package dokuwiki installs a real DokuWiki in a folder, for tests.
package dokuwiki

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Debian's package is a tree of links into /etc and /var. This makes a copy that stands alone.
const install = `cp -rL /usr/share/dokuwiki "$WIKI"; cd "$WIKI"; rm -f inc/preload.php; cp -rL /etc/dokuwiki conf
for name in attic cache index locks log media media_attic media_meta meta pages tmp; do mkdir -p data/$name; done
echo "<?php \$conf['savedir'] = '$WIKI/data'; \$conf['useacl'] = 1; \$conf['updatecheck'] = 0;" > conf/local.php
printf '*\t@ALL\t1\n*\t@user\t16\n' > conf/acl.auth.php
php -r 'echo "ann:", password_hash(getenv("PASSWORD"), PASSWORD_BCRYPT), ":Ann:ann@example.com:user\n";' > conf/users.auth.php`

// Install returns a new folder in dir, with a wiki that anyone may read, and that ann may edit.
func Install(dir, password string) (string, error) {
	wiki := filepath.Join(dir, "wiki")
	cmd := exec.Command("sh", "-ec", install)
	cmd.Env = append(cmd.Environ(), "WIKI="+wiki, "PASSWORD="+password)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("copy DokuWiki (hack/tools realapps installs it): %w: %s", err, output)
	}
	return wiki, nil
}
