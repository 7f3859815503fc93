# Evaluates the NixOS module with nixpkgs' own module system, and prints the units' settings.
#   nix-instantiate --eval --strict --json --arg lib 'import NIXPKGS/lib' .ci/module.nix
{ lib }:
let
  units = lib.mkOption { type = lib.types.attrsOf (lib.types.attrsOf lib.types.anything); default = { }; };
  settings = {
    options.systemd = { services = units; sockets = units; };
    config.services.supportkb = { enable = true; http = "127.0.0.1:8700"; keyFile = "/etc/key"; };
  };
in
(lib.evalModules {
  specialArgs.pkgs.stdenv.hostPlatform.system = "x86_64-linux";
  modules = [ settings (import ../deploy/module.nix { x86_64-linux.default = { type = "derivation"; outPath = "/supportkb"; }; }) ];
}).config.systemd
