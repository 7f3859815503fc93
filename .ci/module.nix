# Evaluates the NixOS module with nixpkgs' own module system, and checks what restarts the server.
#   nix-instantiate --eval --strict --json --arg lib 'import NIXPKGS/lib' .ci/module.nix
{ lib }:
let
  table = lib.mkOption { type = lib.types.attrsOf (lib.types.attrsOf lib.types.anything); default = { }; };
  package = { type = "derivation"; outPath = "/supportkb"; };
  link = target: { inherit target; source = "/store/${target}"; };
  unitsFor = policyFile: (lib.evalModules {
    specialArgs.pkgs.stdenv.hostPlatform.system = "x86_64-linux";
    modules = [
      (import ../deploy/module.nix { x86_64-linux.default = package; })
      {
        options = {
          systemd = { services = table; sockets = table; timers = table; };
          users = { users = table; groups = table; };
          environment.etc = table;
        };
        config = {
          environment.etc = lib.genAttrs [ "hosts" "kb" "supportkb/data" "supportkb/policy.toml" ] link;
          services.supportkb =
            { inherit policyFile; enable = true; http = "127.0.0.1:8700"; keyFile = "/etc/key"; refreshKeys = true; pullInto = "/var/lib/kb"; };
        };
      }
    ];
  }).config.systemd;
  server = policyFile: (unitsFor policyFile).services.supportkb-http;
in
assert (server "/etc/supportkb/policy.toml").restartTriggers == [ "/store/supportkb/data" "/store/supportkb/policy.toml" ];
assert (server "/etc/kb/site/policy.toml").restartTriggers == [ "/store/kb" ];
assert (server "/etc/policy.toml").restartTriggers == [ ];
assert lib.hasInfix "--policy ${builtins.storeDir}/" (server ../policy.toml).serviceConfig.ExecStart;
unitsFor "/etc/supportkb/policy.toml"
