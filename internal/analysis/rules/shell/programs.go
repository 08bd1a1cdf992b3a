package shell

import (
	"path"
	"slices"
	"strings"
)

// A program records what it writes, given its arguments.
type program func(s *state, args []string)

// writers are the programs that write the files which their arguments name. To add one, add a line.
var writers = map[string]program{
	"tee":        operands("", Write{}),
	"touch":      operands("d r t date reference", Write{Sometimes: true}),
	"cp":         copier("t S target-directory suffix", false),
	"mv":         copier("t S target-directory suffix", true),
	"install":    copier("t S m o g target-directory suffix mode owner group", false),
	"scp":        copier("c F i J l o P S", false),
	"sort":       dashO("k t S T"),
	"base64":     dashO("i w b"),
	"gpg":        dashO("r u"),
	"age":        dashO("r R i"),
	"curl":       curl,
	"wget":       wget,
	"zip":        zip,
	"tar":        tar,
	"dd":         dd,
	"sed":        sed,
	"ssh-keygen": sshKeygen,
	"openssl":    openssl,
	"aws":        subcommand("s3 cp", copier("profile region endpoint-url acl sse sse-kms-key-id", false)),
	"gsutil":     subcommand("cp", copier("", false)),
	"go":         subcommand("build", func(s *state, args []string) { s.writeAll(after(args, "-o"), Write{}) }),
}

// harmless programs write nothing but their standard output.
var harmless = strings.Fields(`: [ basename cat chmod chown cksum cmp cut date diff dirname echo envsubst exit false grep head
	hostname id jq ls md5sum mkdir printenv printf pwd rmdir seq set sha1sum sha256sum sha512sum shasum sleep stat tail test tr
	true umask uname uuidgen wait wc which whoami`)

var shells = []string{"sh", "bash", "dash", "ash", "ksh", "zsh"}

func (s *state) run(args []string) {
	if len(args) == 0 {
		return
	}
	s.within(func() {
		name, rest := programName(args[0]), args[1:]
		switch {
		case writers[name] != nil:
			writers[name](s, rest)
		case slices.Contains(harmless, name):
		case slices.Contains(shells, name):
			s.shell(rest)
		default:
			s.builtin(name, rest)
		}
	})
}

// programName returns "" for a script of the user's, whatever it is called.
func programName(word string) string {
	dir, name := path.Split(word)
	if dir != "" && (dir[0] != '/' || !strings.HasSuffix(dir, "/bin/")) {
		return ""
	}
	return strings.TrimSuffix(name, ".exe")
}

func (s *state) shell(args []string) {
	if parsed := parse(args, "o O"); parsed.has("c") && len(parsed.operands) > 0 {
		s.subshell().script(parsed.operands[0])
	} else {
		s.Opaque = true
	}
}

// builtin handles the programs that change the shell's state or start another.
func (s *state) builtin(name string, args []string) {
	switch name {
	case "cd", "pushd":
		if to := parse(args, "").operands; len(to) == 1 && to[0] != "-" {
			s.dir = s.locate(to[0])
		} else {
			s.dir = lost
		}
	case "popd":
		s.dir = lost
	case "rm":
		for _, file := range parse(args, "").operands {
			s.remove(file)
		}
	case "read", "unset":
		for _, variable := range args {
			s.vars[variable] = lost
		}
	case "sudo", "env", "exec", "nohup", "command":
		for len(args) > 0 && (args[0] == "-E" || strings.Contains(args[0], "=")) {
			args = args[1:]
		}
		s.run(args)
	default:
		s.Opaque = true
	}
}

func (s *state) writeAll(names []string, how Write) {
	for _, name := range names {
		s.write(name, how)
	}
}

// operands is a program that writes each of its operands.
func operands(valued string, how Write) program {
	return func(s *state, args []string) { s.writeAll(parse(args, valued).operands, how) }
}

// dashO is a program that writes the file after -o or --output. Valued are its other options with a value.
func dashO(valued string) program {
	const names = "o output"
	return func(s *state, args []string) { s.writeAll(parse(args, names+" "+valued).values(names), Write{}) }
}

// subcommand is a program of which we know one use.
func subcommand(words string, use program) program {
	prefix := strings.Fields(words)
	return func(s *state, args []string) {
		if len(args) >= len(prefix) && slices.Equal(args[:len(prefix)], prefix) {
			use(s, args[len(prefix):])
		} else {
			s.Opaque = true
		}
	}
}

// copier is a program like cp. Its last operand may be a file or a directory, so both count:
// only one of the two can be read as a file.
func copier(valued string, moves bool) program {
	return func(s *state, args []string) {
		parsed := parse(args, valued)
		sources, dirs := parsed.operands, parsed.values("t target-directory")
		if parsed.has("r R a recursive archive") {
			s.Opaque = true
		}
		single := len(dirs) == 0 && len(sources) == 2
		if len(dirs) == 0 && len(sources) > 1 {
			sources, dirs = sources[:len(sources)-1], sources[len(sources)-1:]
		}
		if len(dirs) == 0 || strings.Contains(dirs[0], ":") {
			return
		}
		for _, from := range sources {
			how := Write{Sometimes: parsed.has("n no-clobber"), PrivateKey: moves && s.remove(from)}
			if base := path.Base(dirs[0]); single && !strings.HasSuffix(dirs[0], "/") && base != "." && base != ".." {
				s.write(dirs[0], how)
				if strings.Contains(from, lost) {
					continue
				}
			}
			s.write(dirs[0]+"/"+path.Base(from[strings.LastIndexByte(from, ':')+1:]), how)
		}
	}
}

// download records a file that takes its name from a URL.
func (s *state) download(dirs, urls []string, how Write) {
	for _, url := range urls {
		if _, address, isURL := strings.Cut(url, "://"); isURL && !strings.ContainsAny(address, "?#") && strings.Contains(address, "/") {
			s.write(inDir(dirs, path.Base(address)), how)
		} else {
			s.Opaque = true
		}
	}
}

func inDir(dirs []string, name string) string {
	if len(dirs) == 0 {
		return name
	}
	return dirs[len(dirs)-1] + "/" + name
}

func curl(s *state, args []string) {
	parsed := parse(args, "o output output-dir D dump-header c cookie-jar A b C d e E F H K m r T u U w x X y Y z "+
		"header data request user retry max-time cacert cert key")
	for _, name := range parsed.values("o output") {
		s.write(inDir(parsed.values("output-dir"), name), Write{})
	}
	s.writeAll(parsed.values("D dump-header c cookie-jar"), Write{})
	if parsed.has("O remote-name") {
		s.download(parsed.values("output-dir"), parsed.operands, Write{})
	}
}

func wget(s *state, args []string) {
	parsed := parse(args, "O output-document P directory-prefix o output-file a e i t T U w header")
	s.writeAll(parsed.values("O output-document o output-file"), Write{})
	if !parsed.has("O output-document spider") {
		// It keeps a file that is there, and numbers the new one.
		s.download(parsed.values("P directory-prefix"), parsed.operands, Write{Sometimes: !parsed.has("N timestamping")})
	}
}

func zip(s *state, args []string) {
	parsed := parse(args, "b n t P O Z out")
	if archives := append(parsed.values("O out"), parsed.operands...); len(archives) > 0 && !slices.Contains(args, "-sf") {
		name := archives[0]
		if base := path.Base(name); name != "-" && !strings.Contains(base, ".") && s.unknown.Term(base).Suffix() != "" {
			name += ".zip"
		}
		s.write(name, Write{})
	}
}

func tar(s *state, args []string) {
	if len(args) > 1 && !strings.HasPrefix(args[0], "-") && strings.Contains(args[0], "f") {
		// In the old style, the letters come first and their values follow.
		args = append([]string{"-" + strings.ReplaceAll(args[0], "f", ""), "-f"}, args[1:]...)
	}
	switch parsed := parse(args, "f file C directory T X I exclude"); {
	case parsed.has("c r u create append update"):
		s.writeAll(parsed.values("f file"), Write{})
	case !parsed.has("t list O to-stdout"):
		s.Opaque = true
	}
}

func dd(s *state, args []string) { s.writeAll(after(args, "of"), Write{}) }

func sed(s *state, args []string) {
	parsed := parse(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" }), "e f expression file")
	files := parsed.operands
	if !parsed.has("e f expression file") && len(files) > 0 {
		files = files[1:]
	}
	if parsed.has("i in-place") {
		s.writeAll(files, Write{})
	}
}

func sshKeygen(s *state, args []string) {
	parsed := parse(args, "a b C D E f F I m M n N O P r R s t V w Y z Z")
	switch {
	case parsed.has("s Y A k K M") || !parsed.has("f"):
		s.Opaque = true
	case !parsed.has("y l e i B F R H L Q r p c D"):
		for _, name := range parsed.values("f") {
			s.write(name, Write{PrivateKey: true})
			s.write(name+".pub", Write{})
		}
	}
}

var opensslKeyCommands = []string{"genrsa", "genpkey", "gendsa", "rsa", "ec", "pkey", "pkcs8", "pkcs12"}

func openssl(s *state, args []string) {
	makesKey := len(args) > 0 && (slices.Contains(opensslKeyCommands, args[0]) || slices.Contains(args, "-genkey"))
	s.writeAll(after(args, "-out"), Write{PrivateKey: makesKey && !slices.Contains(args, "-pubout")})
	s.writeAll(after(args, "-keyout"), Write{PrivateKey: true})
}
