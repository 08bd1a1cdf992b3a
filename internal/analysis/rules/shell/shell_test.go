package shell_test

import (
	"strings"
	"testing"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules/shell"
)

// read reads a script in which § is an unknown part.
func read(script string) shell.Effects {
	var parts []*term.Term
	for text := range strings.SplitSeq(script, "§") {
		parts = append(parts, term.NewSymbol("X"), term.String(text))
	}
	return shell.Read(shell.Command{
		Args:     []*term.Term{term.String("/bin/sh"), term.String("-c"), term.Concat(parts[1:]...)},
		Env:      map[string]*term.Term{"OUT": term.String("from-env")},
		IsRooted: eval.IsRooted,
	})
}

// describe lists the files, with ? after one that is written sometimes, ! after a private key, and * for any other.
func describe(effects shell.Effects) string {
	var words []string
	for _, write := range effects.Writes {
		word := strings.Trim(write.Path.String(), `"`)
		if write.Sometimes {
			word += "?"
		}
		if write.PrivateKey {
			word += "!"
		}
		words = append(words, word)
	}
	if effects.Opaque {
		words = append(words, "*")
	}
	return strings.Join(words, " ")
}

var scripts = map[string]string{
	`date > a; date >> b 2> c; date &> d; date >| e`: "a b c d e",
	`cat a | wc -c < b 2>&1 > /dev/null`:             "",
	`echo "a > b" 'c > d' e\>f # > g`:                "",
	"cat > a <<EOF\nb > c\nEOF\n":                    "a",
	`echo > "a b"; echo > c\ d; echo > §-e`:          "a b c d ${X}-e",
	`echo > ~/a; echo > "~/b"; echo > "$HOME/c"`:     "~/a ./~/b ~/c",
	`F=a; export G=$F.b; echo > ${G}; echo > $OUT`:   "a.b from-env",
	`echo > $UNSET`:      "*",
	`echo > ${OUT%-env}`: "*",
	`echo > $(date).log`: "*",
	`x=$(date | tee a)`:  "a",
	`cd a && echo > b; cd c; echo > /d; echo > ../e`:            "a/b /d a/c/../e",
	`(cd a; echo > b); echo > c`:                                "a/b c",
	`(cd a; echo) > b`:                                          "b",
	`cd a || exit 1; echo > b`:                                  "a/b",
	`D=$(pwd); cd a; echo > $D/b`:                               `${abspath(".")}/b`,
	`if true; then cd a; fi; echo > b`:                          "*",
	`cd $UNSET; echo > b`:                                       "*",
	`[ -f a ] || date > a; test ! -f b && true && date > b`:     "a? b?",
	`if [ ! -f a ]; then date > a; else date > b; fi`:           "a? b?",
	`for n in a b; do date > $n.txt; done`:                      "a.txt b.txt",
	`date > tmp; cat tmp; rm -f ./tmp`:                          "",
	`rm -f a; date > a`:                                         "a",
	`f() { date > a; }`:                                         "",
	`sudo bash -euo pipefail -c 'date > a'`:                     "a",
	`env A=b /usr/bin/tee -a a b`:                               "a b",
	`./tee a`:                                                   "*",
	`ssh host 'date > a'`:                                       "*",
	`bash build.sh > log`:                                       "log *",
	`§ a`:                                                       "*",
	`echo "open`:                                                "*",
	`cp a b`:                                                    "b b/a",
	`cp -f x/a b c/; cp -t d e; cp x/f .`:                       "c//a c//b d/e ./f",
	`cp *.txt d/`:                                               "*",
	`openssl genrsa -out t 2048; mv t d/`:                       "d//t!",
	`scp -i key a host:b; scp -P 22 host:/etc/c d/`:             "d//c",
	`aws s3 cp a s3://b/c; aws s3 cp s3://b/c d/`:               "d//c",
	`ssh-keygen -q -N '' -C x -f k`:                             "k! k.pub",
	`ssh-keygen -y -f k > p; ssh-keygen -lf k`:                  "p",
	`ssh-keygen -R host -f known_hosts`:                         "",
	`openssl req -x509 -key in -keyout k -out c`:                "c k!",
	`openssl rsa -in k -pubout -out p`:                          "p",
	`curl -fsSLo a https://h/x?y; curl --output b -d @c h`:      "a b",
	`curl -H -o https://h/x; curl -LO https://h/d/e.yaml`:       "e.yaml",
	`wget -qO a h; wget -O- h; wget --output-document=b h`:      "a b",
	`wget -P d https://h/a`:                                     "d/a?",
	`zip -qr a.zip src -x '*.pyc'; zip b c; zip § c`:            "a.zip b.zip X",
	`tar -czf a src; tar cfz b src; tar -C d --create --file c`: "a b c",
	`tar -tf a`: "",
	`tar xzf a`: "*",
	`sed -i s/a/b/ c; sed s/a/b/ d; sed -i '' -e s/a/b/ e`: "c e",
	`dd if=a of=b; sort -o c d; go build -o e .; touch f`:  "b c e f?",
}

func TestWrites(t *testing.T) {
	for script, want := range scripts {
		if got := describe(read(script)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", script, got, want)
		}
	}
}

func TestPastALimitIsOpaque(t *testing.T) {
	for name, script := range map[string]string{
		"nesting":  strings.Repeat("( ", 5000) + "date > a" + strings.Repeat(" )", 5000),
		"size":     strings.Repeat("(", 1<<20),
		"doubling": "a=x;" + strings.Repeat("a=$a$a;", 100) + "date > $a",
		"loops":    strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 30) + "true" + strings.Repeat("; done", 30),
		"itself":   `a='sh -c "$a"; sh -c "$a"'; sh -c "$a"`,
		"wrappers": strings.Repeat("env ", 5000) + "tee a",
	} {
		if got := describe(read(script)); got != "*" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, write := range read(script).Writes {
			if text, _ := write.Path.AsString(); strings.Contains(text, "\x00") {
				t.Errorf("the path %q has a part that only the shell knows", text)
			}
		}
	})
}
