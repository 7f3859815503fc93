{
  description = "Serves approved support articles to AI assistants over MCP, from a sandbox";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs = { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;
      manifest = (builtins.fromTOML (builtins.readFile ./Cargo.toml)).package;
      eachSystem = output:
        lib.genAttrs [ "x86_64-linux" "aarch64-linux" ]
          (system: output nixpkgs.legacyPackages.${system} self.packages.${system});

      meta = {
        inherit (manifest) description;
        license = [ lib.licenses.mit lib.licenses.asl20 ];
        platforms = lib.platforms.linux;
        mainProgram = "supportkb-server";
      };

      # A builder may lack Landlock, so the tests run in `checks` and not in the package.
      programs = pkgs: settings: pkgs.rustPlatform.buildRustPackage ({
        pname = "supportkb-unwrapped";
        inherit (manifest) version;
        inherit meta;
        src = self;
        cargoLock.lockFile = ./Cargo.lock;
        doCheck = false;
      } // settings);

      # The same revision and hashes as `supportkb model fetch`.
      pinned = builtins.fromJSON (builtins.readFile ./src/neural/default-model.json);
      model = pkgs: pkgs.linkFarm "supportkb-model" (builtins.mapAttrs
        (file: sha256: pkgs.fetchurl {
          url = "https://huggingface.co/${pinned.name}/resolve/${pinned.revision}/${file}";
          inherit sha256;
        })
        pinned.sha256);

      # The programs, with the shipped policy and data for a user who has none.
      # `ranker` is sed's replacement for the policy's line.
      withPolicy = pkgs: ranker: unwrapped: pkgs.runCommand "supportkb-${manifest.version}"
        { nativeBuildInputs = [ pkgs.makeBinaryWrapper ]; inherit meta; } ''
        mkdir -p $out/bin $out/share/supportkb
        cp -r ${self}/{policy.toml,policy.schema.json,data} $out/share/supportkb
        sed -i 's|^ranker = .*|${ranker}|' $out/share/supportkb/policy.toml
        wrap() {
          makeWrapper ${unwrapped}/bin/$1 $out/bin/$1 \
            --set-default SUPPORTKB_FALLBACK_POLICY $out/share/supportkb/policy.toml "''${@:2}"
        }
        wrap supportkb
        wrap supportkb-server
        wrap supportkb-agent --add-flags "--server $out/bin/supportkb-server"

        ${unwrapped}/bin/supportkb man-pages $out/share/man/man1
        mkdir -p $out/share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
        for program in supportkb supportkb-server supportkb-agent; do
          script() { ${unwrapped}/bin/supportkb completions $1 $program >$out/share/$2; }
          script bash bash-completion/completions/$program
          script zsh zsh/site-functions/_$program
          script fish fish/vendor_completions.d/$program.fish
        done
      '';
    in
    {
      packages = eachSystem (pkgs: _: {
        default = withPolicy pkgs "&" (programs pkgs { });
        model = model pkgs;
        semantic = withPolicy pkgs ''ranker = "hybrid"\nmodel = "${model pkgs}"''
          (programs pkgs { buildFeatures = [ "semantic" ]; });
      });

      apps = eachSystem (_: packages:
        builtins.mapAttrs
          (_: name: { type = "app"; program = lib.getExe' packages.default name; inherit meta; })
          { default = "supportkb-server"; agent = "supportkb-agent"; supportkb = "supportkb"; });

      checks = eachSystem (pkgs: packages: {
        tests = programs pkgs { doCheck = true; buildType = "debug"; };
        answers = pkgs.runCommand "supportkb-answers" { } ''
          ${packages.default}/bin/supportkb-agent "mot de passe oublié" >$out
          grep -q '"article_id": "kb-001"' $out
          # A policy in the working folder wins over the shipped one.
          cp -r --no-preserve=mode ${self}/examples/topics/. .
          ${packages.default}/bin/supportkb check | grep "^Policy: $PWD/"
          test -s ${packages.default}/share/man/man1/supportkb-server.1
          test -s ${packages.default}/share/zsh/site-functions/_supportkb-agent
        '';
      });

      nixosModules.default = import ./deploy/module.nix self.packages;

      devShells = eachSystem (pkgs: _: {
        default = pkgs.mkShell { packages = [ pkgs.cargo pkgs.rustc pkgs.clippy pkgs.rustfmt ]; };
      });
    };
}
