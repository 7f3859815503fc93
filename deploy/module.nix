# The NixOS module. Its hardening is read from the units beside it, so there is one source.
packages:
{ config, lib, pkgs, ... }:
let
  cfg = config.services.supportkb;
  # A Nix path is copied to the store here. A string is left as it is.
  policy = "${cfg.policyFile}";
  program = name: "${cfg.package}/bin/${name} --policy ${policy}";
  server = program "supportkb-server";
  withHttp = lib.mkIf (cfg.http != null);

  withKeys = lib.mkIf cfg.refreshKeys;
  pulls = cfg.pullInto != null;
  systemUser = name: {
    users.${name} = { isSystemUser = true; group = name; };
    groups.${name} = { };
  };

  # A policy in the store changes the command. One that /etc links to changes only its source, and
  # so does a data folder that is linked beside it.
  within = folder: path: lib.hasPrefix "${folder}/" "${path}/";
  isRead = path: within path policy || dirOf policy != "/etc" && within (dirOf policy) path;
  policySources = map (entry: entry.source)
    (builtins.filter (entry: isRead "/etc/${entry.target}") (builtins.attrValues config.environment.etc));

  # One section of a unit, as lists of values by key.
  section = name: file:
    let
      after = lib.last (lib.splitString "[${name}]\n" (builtins.readFile file));
      lines = lib.splitString "\n" (builtins.head (lib.splitString "\n[" after));
      pairs = builtins.filter (pair: pair != null) (map (builtins.match "([A-Za-z]+)=(.*)") lines);
    in
    builtins.zipAttrsWith (_: values: if builtins.length values == 1 then builtins.head values else values)
      (map (pair: { ${builtins.head pair} = lib.last pair; }) pairs);

  unit = file: settings: {
    unitConfig = section "Unit" file;
    serviceConfig = section "Service" file // settings;
  };
  service = file: command: unit file ({ ExecStart = command; }
    // lib.optionalAttrs (cfg.keyFile != null) { LoadCredential = "key:${cfg.keyFile}"; }
    // lib.optionalAttrs (cfg.dataGroup != null) { SupplementaryGroups = cfg.dataGroup; });
  timer = file: {
    wantedBy = [ "timers.target" ];
    timerConfig = section "Timer" file;
  };
  socket = file: settings: {
    wantedBy = [ "sockets.target" ];
    socketConfig = section "Socket" file // settings;
  };
in
{
  options.services.supportkb = {
    enable = lib.mkEnableOption "supportkb, which serves approved support articles over MCP";
    package = lib.mkOption {
      type = lib.types.package;
      inherit (packages.${pkgs.stdenv.hostPlatform.system}) default;
      defaultText = "the flake's default package";
      description = "The package that has supportkb-server.";
    };
    policyFile = lib.mkOption {
      type = lib.types.either lib.types.str lib.types.path;
      default = "/etc/supportkb/policy.toml";
      description = "The policy. Its paths are relative to it, so one in the store needs absolute paths.";
    };
    dataGroup = lib.mkOption {
      type = lib.types.nullOr lib.types.str;
      default = null;
      description = "A group that may read the data folder, where not everyone may.";
    };
    refreshKeys = lib.mkEnableOption "the timer that fetches sign-in keys into /var/lib/supportkb-keys";
    pullInto = lib.mkOption {
      type = lib.types.nullOr lib.types.str;
      default = null;
      example = "/var/lib/supportkb/data";
      description = "The policy's data folder. With it, a timer pulls the sources as the user supportkb-pull, who must own it.";
    };
    keyFile = lib.mkOption {
      type = lib.types.nullOr lib.types.str;
      default = null;
      description = "A secret for fingerprints, which the policy names as $CREDENTIALS_DIRECTORY/key.";
    };
    socketGroup = lib.mkOption {
      type = lib.types.str;
      default = "root";
      description = "The group that may connect to /run/supportkb.sock.";
    };
    http = lib.mkOption {
      type = lib.types.nullOr lib.types.str;
      default = null;
      example = "127.0.0.1:8700";
      description = "The address on which to serve HTTP too.";
    };
  };

  config = lib.mkIf cfg.enable {
    systemd = {
      sockets = {
        supportkb = socket ./supportkb.socket { SocketGroup = cfg.socketGroup; };
        supportkb-http = withHttp (socket ./supportkb-http.socket { ListenStream = cfg.http; });
      };
      services = {
        "supportkb@" = service (./. + "/supportkb@.service") server // { restartTriggers = policySources; };
        supportkb-http = withHttp (service ./supportkb-http.service "${server} --http systemd" // {
          restartTriggers = policySources;
          # One restart, with the socket left open to hold new connections.
          stopIfChanged = false;
        });
        supportkb-keys = withKeys
          (unit ./supportkb-keys.service { ExecStart = "${program "supportkb"} jwks refresh"; });
        supportkb-pull = lib.mkIf pulls (unit ./supportkb-pull.service {
          ExecStart = "${program "supportkb"} pull";
          ReadWritePaths = cfg.pullInto;
          SupplementaryGroups = lib.optional (cfg.dataGroup != null) cfg.dataGroup;
        });
      };
      timers = {
        supportkb-keys = withKeys (timer ./supportkb-keys.timer);
        supportkb-pull = lib.mkIf pulls (timer ./supportkb-pull.timer);
      };
    };
    users = lib.mkMerge [ (withKeys (systemUser "supportkb-keys")) (lib.mkIf pulls (systemUser "supportkb-pull")) ];
  };
}
