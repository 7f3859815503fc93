# The NixOS module. Its hardening is read from the units beside it, so there is one source.
packages:
{ config, lib, pkgs, ... }:
let
  cfg = config.services.supportkb;
  server = "${cfg.package}/bin/supportkb-server --policy ${cfg.policyFile}";
  withHttp = lib.mkIf (cfg.http != null);

  # One section of a unit, as lists of values by key.
  section = name: file:
    let
      after = lib.last (lib.splitString "[${name}]\n" (builtins.readFile file));
      lines = lib.splitString "\n" (builtins.head (lib.splitString "\n[" after));
      pairs = builtins.filter (pair: pair != null) (map (builtins.match "([A-Za-z]+)=(.*)") lines);
    in
    builtins.zipAttrsWith (_: values: if builtins.length values == 1 then builtins.head values else values)
      (map (pair: { ${builtins.head pair} = lib.last pair; }) pairs);

  service = file: command: {
    unitConfig = section "Unit" file;
    serviceConfig = section "Service" file // { ExecStart = command; }
      // lib.optionalAttrs (cfg.keyFile != null) { LoadCredential = "key:${cfg.keyFile}"; };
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
      type = lib.types.str;
      default = "/etc/supportkb/policy.toml";
      description = "The policy. Its paths are relative to it.";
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

  config.systemd = lib.mkIf cfg.enable {
    sockets = {
      supportkb = socket ./supportkb.socket { SocketGroup = cfg.socketGroup; };
      supportkb-http = withHttp (socket ./supportkb-http.socket { ListenStream = cfg.http; });
    };
    services = {
      "supportkb@" = service (./. + "/supportkb@.service") server;
      supportkb-http = withHttp (service ./supportkb-http.service "${server} --http systemd");
    };
  };
}
