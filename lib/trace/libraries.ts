/** What is known about code that is not the project's. Names are dotted, as in `os.environ`. */

/** What a recording found out about it. */
export interface Libraries {
  /** The standard library's top-level modules. */
  readonly standard: ReadonlySet<string>;
  /** The classes that take no notice of being derived from. */
  readonly plainBases: ReadonlySet<string>;
}

const pattern = (text: string): RegExp => new RegExp(`^(?:${text.replaceAll(" ", "|")})$`);

/** Installed libraries that keep no registry of the classes and functions that are given to them. */
const WITHOUT_REGISTRIES = new Set(
  ("pytest _pytest typing_extensions attr attrs pydantic click typer markupsafe hypothesis mock " +
    "numpy msgspec freezegun parameterized mypy_extensions six cachetools wrapt").split(" "),
);

/** Parts of other libraries that keep none either. */
const UNREGISTERED = new RegExp(
  "^(rest_framework|django\\.(forms|views|test|http|utils|shortcuts|db\\.(migrations|transaction)|" +
    "core\\.(exceptions|validators|management)|contrib\\.auth\\.(decorators|mixins|forms|views)))\\b|" +
    "Test(Case)?$",
);

/** Containers of the standard library that the whole process shares. */
const PROCESS_OBJECTS = pattern(
  "sys\\.\\w+ os\\.environb? logging\\.root(\\.\\w+)? \\w+\\.[\\w.]*[A-Z_]{4,}",
);

/** Calls that change the whole process, wherever they are made. */
const PROCESS_CALLS = pattern(
  "os\\.(chdir|fchdir|umask|putenv|unsetenv) sys\\.(set\\w+|add\\w+) random\\.(seed|setstate) " +
    "locale\\.(set|reset)locale time\\.tzset signal\\.signal socket\\.setdefaulttimeout " +
    "logging\\.(basicConfig|disable|set\\w+|addLevelName|captureWarnings|config\\.\\w+) " +
    "decimal\\.setcontext gc\\.(disable|set_\\w+) mimetypes\\.(add_type|init) copyreg\\.\\w+ " +
    "[\\w.]+\\.register(_\\w+)? csv\\.field_size_limit site\\.addsitedir gettext\\.install " +
    "asyncio\\.set_event_loop(_policy)? multiprocessing\\.set_start_method " +
    "numpy\\.(seterr|set_printoptions|random\\.seed)",
);

/** Calls whose result can be dropped at import without anything lasting. */
const HARMLESS_CALLS = pattern(
  "builtins\\.\\w+ pytest\\.\\w+ atexit\\.register warnings\\.warn functools\\.\\w+ abc\\.\\w+ " +
    "(heapq|bisect|operator|re|time|typing|json|importlib)\\.\\w+ random\\.shuffle " +
    "(datetime|math|uuid|ast|base64|binascii|ipaddress|struct|unicodedata|fractions|os\\.path)\\.[\\w.]+ " +
    "decimal\\.Decimal codecs\\.(lookup|decode|encode) os\\.(stat|makedirs|mkdir) " +
    "sys\\.(exit|std\\w+\\.\\w+) unittest\\.main object\\.\\w+ builtins\\.\\w+\\.\\w+",
);

/** Functions that hand out an object which the whole process shares. */
const SHARED_OBJECTS = pattern("logging\\.(getLogger|root) decimal\\.getcontext");

/** Decorators and bases that do nothing with a definition but what its code says. */
const TRANSPARENT = pattern(
  "builtins\\.(?!type$)\\w+ functools\\.(wraps|update_wrapper) " +
    "(typing|typing_extensions)\\.(Generic|overload|final|override|no_type_check) " +
    "contextlib\\.(async)?contextmanager",
);

const MUTATORS = new RegExp(
  "^(append|extend|insert|add|update|set|put|push|pop|remove|discard|clear|register|unregister|" +
    "sort|reverse|connect|disconnect|reset|configure|subscribe)(_|[A-Z]|left$|item$|default$|$)",
);

const CACHES = /cache|memo|lazy|once|singleton|^defaultdict$/i;

const IMPORTERS = pattern("importlib\\.import_module builtins\\.__import__ .*\\.import_string");

/** Whether a library can hold state of its own that other tests then feel. */
export function keepsRegistries(library: string, standard: ReadonlySet<string>): boolean {
  const top = library.split(".", 1)[0]!;
  return !standard.has(top) && !WITHOUT_REGISTRIES.has(top);
}

/** Whether deriving from this, or decorating with it, may enter a definition in a registry. */
export function registers(library: string, { standard, plainBases }: Libraries): boolean {
  return keepsRegistries(library, standard) && !plainBases.has(library) &&
    !UNREGISTERED.test(library);
}

/** Whether this is an object that the whole process shares. */
export const isProcessObject = (library: string): boolean => PROCESS_OBJECTS.test(library);
/** Whether calling this changes the whole process. */
export const changesProcess = (library: string): boolean =>
  PROCESS_CALLS.test(library) && !HARMLESS_CALLS.test(library);
/** Whether calling this leaves nothing behind but in its arguments. */
export const isHarmless = (library: string): boolean => HARMLESS_CALLS.test(library);
/** Whether what this returns belongs to the whole process. */
export const returnsShared = (library: string): boolean => SHARED_OBJECTS.test(library);
/** Whether this decorator or base never looks at a definition's members or notes. */
export const isTransparent = (library: string): boolean => TRANSPARENT.test(library);
/** Whether this makes a class count as derived from an abstract one. */
export const addsVirtualBase = (library: string): boolean =>
  /^(collections\.abc|numbers|typing)\.\w+\.register$/.test(library);
/** Whether this imports a module that a value names. */
export const importsByName = (library: string): boolean => IMPORTERS.test(library);
/** Whether a method's name says that it changes its object. */
export const isMutator = (method: string): boolean => MUTATORS.test(method);
/** Whether a name says that it keeps results. */
export const isCache = (name: string): boolean => CACHES.test(name);
/** Whether C code or the interpreter reads this variable, unseen. */
export const isReadNatively = (variable: string): boolean =>
  /^(TZ|LANG.*|LC_.*|PYTHON.*|PATH|LD_.*|DYLD_.*|SSL_.*|TMPDIR)$/.test(variable);
