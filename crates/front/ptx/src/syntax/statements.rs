//! The statements of a function's body.

use super::tokens::{Parser, Token};
use super::{Instruction, Labelled, Location, Operand, Statement, StatementKind};
use crate::error::Error;

/// Parses inline assembly, whose braces need not match.
pub fn parse_statements(text: &str) -> Result<Vec<Statement<'_>>, Error> {
    let (mut parser, mut statements) = (Parser::new(text), Vec::new());
    while parser.token != Token::End {
        parser.statement(&mut statements)?;
    }
    Ok(statements)
}

impl<'t> Parser<'t> {
    /// The statements up to the brace that closes the function.
    pub(super) fn body(&mut self) -> Result<Vec<Statement<'t>>, Error> {
        let (mut statements, mut depth) = (Vec::new(), 0_usize);
        while depth > 0 || !self.eat("}") {
            depth = depth + usize::from(self.text == "{") - usize::from(self.text == "}");
            self.statement(&mut statements)?;
        }
        Ok(statements)
    }

    fn statement(&mut self, statements: &mut Vec<Statement<'t>>) -> Result<(), Error> {
        let start = self.at.start;
        let kind = if self.eat("{") {
            StatementKind::Open
        } else if self.eat("}") {
            StatementKind::Close
        } else if self.eat(".loc") {
            StatementKind::Location(self.location()?, self.eat(",").then(|| self.inlined_at()).transpose()?)
        } else if self.eat(";") || self.pragma()? {
            return Ok(());
        } else if self.token == Token::Dotted {
            let linkage = self.linkage();
            statements.extend(self.variables(linkage)?.into_iter().map(|variable| Statement {
                at: variable.at.clone(),
                kind: StatementKind::Variable(Box::new(variable)),
            }));
            return Ok(());
        } else {
            let guard = self.eat("@").then(|| self.guard()).transpose()?;
            let name = self.expect_token(Token::Name, "an instruction or `}`")?;
            if guard.is_none() && self.eat(":") {
                StatementKind::Label(name, self.labelled()?)
            } else {
                StatementKind::Instruction(self.instruction(guard, name)?)
            }
        };
        statements.push(Statement { at: start..self.end, kind });
        Ok(())
    }

    fn location(&mut self) -> Result<Location, Error> {
        Ok(Location { file: self.count()?, line: self.count()?, column: self.count()? })
    }

    /// `function_name label + offset, inlined_at location`.
    fn inlined_at(&mut self) -> Result<Location, Error> {
        self.expect("function_name")?;
        self.advance();
        if self.eat("+") {
            self.count::<u64>()?;
        }
        self.expect(",")?;
        self.expect("inlined_at")?;
        self.location()
    }

    fn guard(&mut self) -> Result<Box<Operand<'t>>, Error> {
        let negated = self.eat("!");
        let predicate = Box::new(Operand::Name(self.name()?, None));
        Ok(if negated { Box::new(Operand::Not(predicate)) } else { predicate })
    }

    fn labelled(&mut self) -> Result<Labelled<'t>, Error> {
        if self.eat(".branchtargets") || self.eat(".calltargets") {
            Ok(Labelled::Targets(self.list(";", Self::name)?))
        } else if self.eat(".callprototype") {
            Ok(Labelled::Prototype(self.header()?.signature))
        } else {
            Ok(Labelled::Code)
        }
    }

    fn instruction(&mut self, guard: Option<Box<Operand<'t>>>, opcode: &'t str) -> Result<Instruction<'t>, Error> {
        let mut words = vec![opcode];
        words.extend(std::iter::from_fn(|| self.eat_dotted()));
        let operands = self.list(";", |parser| {
            if opcode == "call" && parser.eat("(") {
                parser.list(")", Self::expression).map(Operand::List)
            } else {
                parser.expression()
            }
        })?;
        Ok(Instruction { guard, words, operands })
    }
}
